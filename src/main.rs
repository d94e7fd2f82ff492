fn main() -> std::process::ExitCode {
    llmwiki::run()
}
