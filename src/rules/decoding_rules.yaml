# What keeps a file from being read. rule_book.cc describes the form of these tables.
Reading the file:
  yaml-syntax:
    error: The file must be YAML or JSON, in UTF-8 or UTF-16. The usual causes are a tab, a line that is indented to
      a depth of its own, and a quote that is never closed. Reading stops at the first.
    source: https://yaml.org/spec/1.1/
  duplicate-key:
    error: A mapping has each key once. Most readers would silently take the last.
    source: https://yaml.org/spec/1.1/
  typographic-quote:
    error: Quotes must be straight. Those of a word processor would become part of the value.
  file-limit:
    error: A file stays within limits that are far above real use. They are 16 MiB, a depth of 100, 500,000 values or
      32 MiB with aliases expanded, 2,000 clusters and 10,000 findings. Outside arm and values, a list or mapping has up
      to 1,000 entries, and a text up to 2,048 bytes.
  api-version:
    error: The apiVersion must be azkctl/v1.
  unknown-key:
    error: Every key must be one of the format's. A misspelt or misplaced setting would otherwise be ignored.
  missing-key:
    error: A required key is absent. A cluster needs a name, a location, and one pool with a name and a vmSize.
  fill-in:
    error: No value may be left as FILL_IN. `azkctl import` writes that for what it cannot know, with the source beside it.
  overlay:
    error: What an overlay changes or removes by name must be in the files before it. A misspelt name would otherwise
      leave it as it was. `$patch` is `delete` or `replace`.
  undeclared-variable:
    error: Each `${NAME}` needs its `--var`, or that text would take a value's place. `$${NAME}` gives the text.
  variable-in-key:
    error: A variable fills values, never keys. So no value of it can change the file's structure.
  wrong-type:
    error: A value must be of its field's kind, which is a single value, a list or a mapping.
  bad-value:
    error: A value must have its field's form, such as a whole number, an IPv4 range or one of a few words.
  wrong-control-plane:
    error: A field or value that the chosen control plane cannot honour is refused, never ignored.
  conflicting-keys:
    error: Two settings cannot both hold.
  duplicate-name:
    error: Clusters, pools, subnets, add-ons, tags and zones each appear once. Azure ignores letter case in names.
  unknown-subnet:
    error: A subnet must be one of network.subnets.
  reserved-tag:
    error: Tags that start with azkctl- are azkctl's own. They record what it made, in place of a state file.
