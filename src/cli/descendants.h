#pragma once

namespace settle::cli {

// Makes this process adopt the orphans among its descendants, so that none can leave its tree.
void AdoptOrphans();

// Signals every process below this one, whatever group or session it has moved to.
void SignalDescendants(int signal);

}  // namespace settle::cli
