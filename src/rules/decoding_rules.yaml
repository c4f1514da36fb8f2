# What keeps a file from being read. rule_book.cc describes the form of these tables.
Reading the file:
  yaml-syntax:
    error: The file must be YAML or JSON, in UTF-8 or UTF-16. The usual causes of this error are a tab, a line whose
      indentation matches no other line, and a quote that is never closed. Reading stops at the first syntax error.
    source: https://yaml.org/spec/1.1/
  duplicate-key:
    error: A mapping must have each key only once. Most YAML readers would silently take the last value.
    source: https://yaml.org/spec/1.1/
  typographic-quote:
    error: Quotes must be straight. The curly quotes of a word processor would become part of the value.
  file-limit:
    error: A file must stay within limits that are far above real use. The limits are 16 MiB, a depth of 100, 500,000
      values or 32 MiB with aliases expanded, 2,000 clusters and 10,000 findings. Outside arm and values, a list or
      mapping has up to 1,000 entries, and a text up to 2,048 bytes.
  api-version:
    error: The apiVersion must be azkctl/v1.
  unknown-key:
    error: Every key must be part of the file format. A misspelt or misplaced setting would otherwise be ignored.
  missing-key:
    error: A required key is absent. A cluster needs a name, a location, and one pool with a name and a vmSize.
  fill-in:
    error: No value may be left as FILL_IN. `azkctl import` writes FILL_IN for each value that it cannot know, with the
      source beside it.
  overlay:
    error: An item that an overlay changes or removes by name must exist in an earlier file. Otherwise a misspelt name
      would silently change nothing. `$patch` must be `delete` or `replace`.
  undeclared-variable:
    error: Each `${NAME}` needs a `--var` that gives its value. For the literal text `${NAME}`, write `$${NAME}`.
  variable-in-key:
    error: A variable can be used in a value, but not in a key. So a variable cannot change the structure of the file.
  wrong-type:
    error: A value must be of the kind that its key takes, which is a single value, a list or a mapping.
  bad-value:
    error: A value must have the form that its key takes, such as a whole number, an IPv4 range or a word from a fixed
      list.
  wrong-control-plane:
    error: The chosen kind of control plane must support each key and value. An unsupported setting is refused, never
      ignored.
  conflicting-keys:
    error: Two settings of the file must not exclude each other.
  duplicate-name:
    error: Each cluster, pool, subnet, add-on, tag and zone must appear only once. Azure ignores letter case in names.
  unknown-subnet:
    error: A subnet that a key names must be listed in network.subnets.
  reserved-tag:
    error: A tag's name must not start with azkctl-. In place of a state file, azkctl uses such tags to record what it
      made.
