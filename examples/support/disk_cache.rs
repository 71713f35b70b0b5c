//! Keeping compiled kernels from one run of an example to the next.

/// Turns on CubeCL's disk cache, unless the user has a config file. Call it before any device is made.
pub fn turn_on() {
    #[cfg(feature = "_gpu")]
    {
        use burn_cubecl::cubecl::config::{CubeClRuntimeConfig as Config, RuntimeConfig};

        let sections = Config::section_file_names().iter().map(|(file, _)| file);
        let files = Vec::from_iter(Config::file_names().iter().chain(sections));
        let folder = std::env::current_dir().unwrap_or_default();
        let has_config =
            |folder: &std::path::Path| files.iter().any(|file| folder.join(file).exists());
        if !folder.ancestors().any(has_config) {
            let mut config = Config::default().override_from_env();
            config.compilation.cache = true;
            Config::try_set(config);
        }
    }
}
