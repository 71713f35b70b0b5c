//! With CubeCL's disk cache on, a second process compiles nothing.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, fft};

use crate::{assert_close, gpu_alone, noise};

const CONFIG: &str = r#"
[compilation]
cache = true
logger = { level = "basic", file = "compiled.log", append = false }

[environment]
path = "local"
"#;
/// Holds the name of a kernel of Burn's that only this child runs.
const CHILD: &str = "BUTTERFLY_CHILD";

#[test]
fn a_second_process_loads_every_kernel() {
    if let Ok(last_kernel) = env::var(CHILD) {
        return transform(&last_kernel);
    }
    let _turn = gpu_alone();
    let folder =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kernels-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("cubecl.toml"), CONFIG).unwrap();
    let [first, second] = ["flip", "cumulative"].map(|last_kernel| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", "disk::a_second_process_loads_every_kernel"]);
        assert!(
            child
                .env(CHILD, last_kernel)
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
        let log = fs::read_to_string(folder.join("compiled.log")).unwrap();
        // CubeCL would write over it without shortening it.
        fs::remove_file(folder.join("compiled.log")).unwrap();
        log.matches("[Compiling kernel]").count()
    });
    fs::remove_dir_all(&folder).unwrap();
    assert!(first > 3 && second == 1, "{first} kernels, then {second}");
}

/// Runs general kernels, and own ones of two lengths, which a weak key would mix up.
fn transform(last_kernel: &str) {
    let (device, _turn) = gpu_alone();
    for shape in [[1, 1009], [45_000, 128], [45_000, 120]] {
        let x = noise(shape, &Device::flex());
        let real_part = |x: Tensor<2>| fft::rfft(x, -1, None, Norm::Ortho).re();
        assert_close(real_part(x.clone().to_device(&device)), real_part(x));
    }
    // Another thread writes the log, in order. Once it names this last kernel, it names all.
    let x = noise([8], &device);
    match last_kernel {
        "flip" => x.flip([0]).into_data(),
        _ => x.cumsum(0).into_data(),
    };
    let start = Instant::now();
    while !fs::read_to_string("compiled.log")
        .unwrap()
        .contains(last_kernel)
    {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "the log lacks the last kernel"
        );
        thread::sleep(Duration::from_millis(10));
    }
}
