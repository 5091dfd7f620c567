//! How much memory a worker takes, and may take.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Resident bytes, with the pages of compiled imports that it shares with the user's own Lean.
pub fn of_process(id: u32) -> u64 {
    let (id, mut system) = (Pid::from_u32(id), System::new());
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map_or(0, sysinfo::Process::memory)
}

/// Half of the machine's memory, but room for all of Mathlib.
pub fn default_limit() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    (system.total_memory() / 2).max(7_000_000_000)
}
