//! How much memory a worker takes, and may take. Compiled imports don't count: they are mapped
//! files, which the editor's own Lean shares, and which the system can drop at any time.

#[cfg(not(target_os = "macos"))]
pub fn of_process(id: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default();
    let kilobytes = |line: &str| {
        let rest = line.strip_prefix("RssAnon:").or(line.strip_prefix("VmSwap:"))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    1024 * status.lines().filter_map(kilobytes).sum::<u64>()
}

#[cfg(target_os = "macos")]
pub fn of_process(id: u32) -> u64 {
    // SAFETY: the struct is plain numbers, and is the one that this flavour of the call fills.
    unsafe {
        let mut usage: libc::rusage_info_v2 = std::mem::zeroed();
        libc::proc_pid_rusage(id as i32, libc::RUSAGE_INFO_V2, (&raw mut usage).cast());
        usage.ri_phys_footprint
    }
}

/// Half of the machine's memory.
pub fn default_limit() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.total_memory() / 2
}
