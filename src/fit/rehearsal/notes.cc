#include "fit/rehearsal/notes.h"

namespace azkctl::rehearsal {

// The cluster's own workloads are built to survive a brief wait.
void Notes::waits(Wait wait) {
  for (const int pod : missed_pods()) {
    if (stage_.workload_of(pod).is_bare() || (stage_.workload_of(pod).system && wait != Wait::Long)) continue;
    const int owner = stage_.owner_of(pod);
    const bool is_all_down = stage_.ready(owner) == 0 && stage_.setup().owners[owner].ready > 1;
    note(pod, Verdict::Waits, wait == Wait::Long || (wait == Wait::ForNode && is_all_down));
  }
}

void Notes::stuck(std::span<const int> pods) {
  for (const int pod : pods) {
    Note& note = notes_[stage_.owner_of(pod)];
    if (note.verdict == Verdict::Stuck) continue;
    const Host& host = stage_.hosts()[stage_.pods()[pod].host];
    note = {.verdict = Verdict::Stuck,
            .is_outage = true,
            .follows_stuck_drain = has_stuck_,
            .move = host.changed_by,
            .fewest_ready = stage_.fewest_ready(stage_.owner_of(pod)),
            .node = host.name,
            .cause = why_not_evicted(stage_, pod, moves_[host.changed_by].manner)};
  }
  has_stuck_ = true;
  waits(Wait::Long);
}

// A DaemonSet is meant to go with its pool, or with the hardware that it is for.
bool Notes::is_lost_daemon(int pod) const {
  const Replica& replica = stage_.pods()[pod];
  const workload::Workload& workload = stage_.workload_of(pod);
  const int owner = stage_.owner_of(pod);
  if (!workload.is_daemon() || replica.moved_by < 0 || stage_.ready(owner) > 0 ||
      stage_.setup().owners[owner].ready == 0)
    return false;
  if (moves_[replica.moved_by].kind == Move::Kind::Relabel) return true;
  return !workload.system && workload.pod.hold.empty() && !scheduler::names_hosts(workload.pod) &&
         std::ranges::none_of(workload.pod.selected_labels(), describes_machine, &workload::Requirement::key) &&
         !stage_.hosts_of(stage_.setup().types[stage_.hosts()[replica.left].type].pool).empty();
}

void Notes::lost_daemons(Verdict verdict) {
  for (int pod = 0; pod < std::ssize(stage_.setup().scene.pods); ++pod) {
    if (is_lost_daemon(pod)) note(pod, verdict, true);
  }
}

void Notes::ended() {
  lost_daemons(Verdict::NoPlace);
  for (const int pod : missed_pods()) {
    const Manner& manner = moves_[stage_.pods()[pod].moved_by].manner;
    note(pod, Verdict::NoPlace, !stage_.workload_of(pod).is_bare() || !manner.may_lose_bare_pods);
  }
  for (int pod = 0; pod < std::ssize(stage_.setup().scene.pods); ++pod) {
    const int owner = stage_.owner_of(pod);
    Note& note = notes_[owner];
    note.moves = std::max(note.moves, stage_.pods()[pod].moves);
    if (note.verdict != Verdict::Stuck) note.fewest_ready = stage_.fewest_ready(owner);
    if (note.verdict == Verdict::Fine && note.moves > 0 && note.fewest_ready == 0 &&
        stage_.setup().owners[owner].ready > 0 && !stage_.workload_of(pod).system) {
      note.verdict = Verdict::Gap;
      note.move = stage_.pods()[pod].moved_by;
    }
  }
}

void Notes::restarted() {
  lost_daemons(Verdict::NoPlaceAtRestart);
  for (const int pod : missed_pods()) {
    if (!stage_.workload_of(pod).is_bare()) note(pod, Verdict::NoPlaceAtRestart, true);
  }
}

// The pods that have left a node and found no other, of owners that now have fewer ready pods than before.
std::vector<int> Notes::missed_pods() const {
  std::vector<int> pods = stage_.waiting();
  std::erase_if(pods, [&](int pod) {
    const int owner = stage_.owner_of(pod);
    return stage_.pods()[pod].moves == 0 || stage_.ready(owner) >= stage_.setup().owners[owner].ready;
  });
  return pods;
}

void Notes::note(int pod, Verdict verdict, bool is_outage) {
  Note& note = notes_[stage_.owner_of(pod)];
  if (std::pair(is_outage, verdict) <= note.rank()) return;
  note.verdict = verdict;
  note.is_outage = is_outage;
  note.follows_stuck_drain = has_stuck_;
  note.move = stage_.pods()[pod].moved_by;
  note.missing = stage_.setup().owners[stage_.owner_of(pod)].ready - stage_.ready(stage_.owner_of(pod));
  note.cause = why_no_place(stage_, pod);
}

}  // namespace azkctl::rehearsal
