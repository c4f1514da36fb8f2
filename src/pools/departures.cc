#include "pools/departures.h"

#include <ranges>

#include "clients/kube/node_data.h"

namespace azkctl::pools {
namespace {

constexpr auto unseen_volumes = "any local volumes on its nodes";

struct NodeContents {
  std::vector<kube::Node> nodes;
  std::map<std::string, kube::NodeData> data;

  kube::NodeData on(const NodePick& pick) const {
    kube::NodeData all;
    for (const kube::Node& node : pick(nodes)) {
      const auto found = data.find(node.name);
      if (found == data.end()) continue;
      all.volumes.insert_range(found->second.volumes);
      all.disposable.insert_range(found->second.disposable);
      all.pods_with_scratch.insert_range(found->second.pods_with_scratch);
      all.pinned_pods.insert_range(found->second.pinned_pods);
    }
    return all;
  }
};

// A private cluster's address does not answer at all from outside, so a request that may fail gets a short timeout.
Result<NodeContents> read_node_contents(ClusterApi& api, NodeCheck check) {
  kube::Client client = TRY(api.client());
  if (check != NodeCheck::Needed) TRY(client.brief(probe_timeout).get("/version"));
  NodeContents contents{.nodes = TRY(kube::list_nodes(client))};
  contents.data = TRY(kube::read_node_data(client));
  return contents;
}

engine::Effects volume_losses(const kube::NodeData& data, bool destroys) {
  engine::Effects effects;
  for (const std::string& volume : data.volumes) {
    const bool goes_with_cluster = destroys && data.disposable.contains(volume);
    effects.push_back({.harm = goes_with_cluster ? engine::Harm::Cluster : engine::Harm::Data,
                       .what = volume,
                       .remedy = "move the data off the nodes and delete the volume"});
  }
  return effects;
}

engine::Effect unseen_loss(NodeCheck check) {
  if (check != NodeCheck::NeededInPlan) return {engine::Harm::Unseen, unseen_volumes};
  return {.harm = engine::Harm::Data,
          .what = unseen_volumes,
          .remedy = "Kubernetes cannot be asked about them, so run this where its API answers, or pass --infra-only"};
}

void add_losses(Job& job, engine::Step& step, const Departure& departure, const NodeContents& contents,
                NodeCheck check) {
  const kube::NodeData data = contents.on(departure.pick);
  if (departure.kind != Departure::Kind::Restarted)
    step.effects.append_range(volume_losses(data, job.consent.destroys));
  if (job.consent.destroys) return;
  for (const std::string& pod : data.pods_with_scratch) step.effects.push_back({engine::Harm::Scratch, pod});
  if (check != NodeCheck::Needed || job.draining.manner != Drain::Evict) return;
  for (const std::string& pod : data.pinned_pods) {
    const std::string warning = pod + ", and will stop the drain of its node";
    job.warnings.add_once(warning);
  }
}

// Azure's own drain heeds budgets, but not a pod's mark against eviction.
Result<> await_pinned_pods(const Work& work, ClusterApi& api, const NodePick& pick) {
  Result<> left = work.wait_until(work.draining.timeout, [&]() -> Result<std::string> {
    const kube::NodeData data = TRY(read_node_contents(api, NodeCheck::Needed)).on(pick);
    return data.pinned_pods.empty() ? "" : *data.pinned_pods.begin();
  });
  if (!left && left.error().help.empty())
    left.error().help =
        "let the pod end, or wait longer with --drain-timeout; --drain force ignores the pod's annotation against "
        "eviction";
  return left;
}

// For steps in which azkctl does not drain the nodes itself.
Result<> look_again(const Work& work, ClusterApi& api, const NodePick& pick, NodeCheck check, bool destroys) {
  Result<NodeContents> contents = read_node_contents(api, check);
  if (!contents && contents.error().code == core::codes::interrupted) return std::unexpected(contents.error());
  if (!contents) return check == NodeCheck::IfApiAnswers ? Result<>() : admit_unseen_departure(work, contents.error());
  if (check == NodeCheck::Needed && work.draining.manner == Drain::Evict && !contents->on(pick).pinned_pods.empty()) {
    TRY(await_pinned_pods(work, api, pick));
    contents = TRY(read_node_contents(api, check));
  }
  return work.pass.admit(volume_losses(contents->on(pick), destroys));
}

}  // namespace

std::vector<std::string> node_names(const std::vector<kube::Node>& nodes) {
  return nodes | std::views::transform(&kube::Node::name) | std::ranges::to<std::vector>();
}

NodePick all_nodes() { return std::identity(); }

NodePick nodes_of(std::vector<std::string> pools) {
  return [pools = std::move(pools)](std::vector<kube::Node> nodes) {
    std::erase_if(nodes, [&](const kube::Node& node) {
      return std::ranges::none_of(pools, std::bind_front(core::equals_ignoring_case, node.pool));
    });
    return nodes;
  };
}

NodePick nodes_named(std::vector<std::string> names) {
  return [names = std::move(names)](std::vector<kube::Node> nodes) {
    std::erase_if(nodes, [&](const kube::Node& node) { return !std::ranges::contains(names, node.name); });
    return nodes;
  };
}

void declare_departure(Job& job, engine::Step& step, Departure departure) {
  step.effects.push_back({.what = "nodes", .id = step.id});
  job.departures[step.key()] = std::move(departure);
}

Result<> add_node_losses(Job& job, const Session& session, const blueprint::Site& site,
                         const std::shared_ptr<ClusterApi>& api, NodeCheck check) {
  std::optional<Result<NodeContents>> contents;
  for (engine::Step& step : job.steps) {
    const auto found = job.departures.find(step.key());
    if (found == job.departures.end() || step.resource.owner != site.owner || step.action == engine::Action::Refuse)
      continue;
    const Departure& departure = found->second;
    if (!contents) contents = read_node_contents(*api, check);
    if (session.stop.stop_requested()) return core::interrupted();
    if (*contents) {
      add_losses(job, step, departure, **contents, check);
    } else if (departure.kind != Departure::Kind::Restarted) {
      step.effects.push_back(unseen_loss(check));
    }
    if (check == NodeCheck::Needed ? departure.kind == Departure::Kind::ByAzure : contents->has_value()) {
      precede(step, [api, pick = departure.pick, check, destroys = job.consent.destroys](const Work& work) {
        return look_again(work, *api, pick, check, destroys);
      });
    }
  }
  return {};
}

Result<> admit_departure(const Work& work, ClusterApi& api, const std::vector<std::string>& names) {
  return work.retry([&]() -> Result<> {
    return work.pass.admit(
        volume_losses(TRY(read_node_contents(api, NodeCheck::Needed)).on(nodes_named(names)), false));
  });
}

Result<> admit_unseen_departure(const Work& work, const Error& cause) {
  if (work.pass.admit(std::array{engine::Effect{engine::Harm::Data, unseen_volumes}})) return {};
  return fail("the nodes are unchanged, because azkctl cannot check them for local volumes: " + cause.message,
              "run this where the Kubernetes API answers, or pass --infra-only to skip the check");
}

}  // namespace azkctl::pools
