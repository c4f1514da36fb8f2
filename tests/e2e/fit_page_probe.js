// Added to the end of a page of `fit`: uses it as a person would, and leaves what it saw in the body's data-seen.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector)?.innerText ?? "";
  const boxes = all(".node").map((node) => node.getBoundingClientRect());
  const seen = {
    summary: text("#summary"),
    pending: text("#pending"),
    pools: all(".pool h2").map((heading) => heading.innerText),
    zones: all(".zone h3").map((heading) => heading.innerText),
    nodes: boxes.length,
    added: all(".node.added").length,
    dots: all(".pod").length,
    smallest: Math.min(...boxes.map((box) => Math.min(box.width, box.height))),
    screens: document.documentElement.scrollHeight / innerHeight,
    overflows: document.documentElement.scrollWidth > innerWidth,
    foreign: all("img, iframe, link, script[src]").length + performance.getEntriesByType("resource").length,
  };
  all(".node").at(-1).click();
  seen.detail = text("#detail");
  all("#workloads button")[0].click();
  seen.lit = all(".node").filter((node) => getComputedStyle(node).opacity === "1").length;
  const search = document.querySelector("input");
  search.value = "WEB";
  search.dispatchEvent(new Event("input"));
  seen.found = all("#workloads button").filter((button) => button.checkVisibility()).length;
  document.body.dataset.seen = JSON.stringify(seen);
}
