/// Reading a wiki is mostly small allocations on several threads, where this is much faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    llmwiki::run()
}
