//! The commands on a GPU.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, thread, time::Duration};

use butterfly_plan::profile::Tuning;
use rstest::rstest;
use tempfile::tempdir;

use crate::{assert_contains, butterfly, device, outcome};

fn on_gpu(folder: &Path, arguments: &str) -> Command {
    assert!(!device::is_cpu(), "BUTTERFLY_DEVICE must name a GPU");
    let mut command = butterfly(folder, arguments);
    command.args(["--device", &env::var("BUTTERFLY_DEVICE").unwrap()]);
    command
}

fn rows(folder: &Path) -> Vec<csv::StringRecord> {
    let reader = csv::Reader::from_path(folder.join("times.csv"));
    reader.map_or(Vec::new(), |reader| {
        reader.into_records().map_while(Result::ok).collect()
    })
}

#[test]
fn a_tuned_profile_is_used_and_explained() {
    let folder = tempdir().unwrap();
    let command = |arguments| on_gpu(folder.path(), arguments);
    let run = |arguments| outcome(&mut command(arguments)).unwrap();
    let tune = "tune --no-chains --output card.toml --csv times.csv c2c/12@4";
    assert_contains(&run(tune), "candidates");
    let measured = rows(folder.path());
    assert!(
        measured.len() > 2
            && measured
                .iter()
                .all(|row| &row[0] == "c2c/12@4" && &row[5] == "verified")
    );

    assert_contains(&run("explain --untuned c2c/12@4"), "Chosen by a rule");
    let explained = run("explain --profile card.toml c2c/12@4");
    assert_contains(&explained, "Chosen by the profile's entry");
    assert_contains(&explained, "bytes moved");
    run("bench --profile card.toml --verify --quick c2c/12@4 plan-i16/64@4");
    let named = outcome(command("capabilities").env("BUTTERFLY_PROFILE", "card.toml")).unwrap();
    assert_contains(
        &named,
        "\"card.toml\", which BUTTERFLY_PROFILE names\n  entries: 1",
    );

    assert_contains(&run(tune), "already has 1 of the cases");
    assert_eq!(rows(folder.path()), measured);
    let refusal =
        outcome(&mut command("tune --output card.toml --shared-bytes 16384")).unwrap_err();
    assert_contains(&refusal, "not measured with this `--shared-bytes`");
}

#[test]
fn files_as_editors_leave_them_are_added_to() {
    let folder = tempdir().unwrap();
    let times = "\u{feff}case,subject,candidate,ms,error,outcome\r\nours,b,c,1,0,verified";
    fs::write(folder.path().join("times.csv"), times).unwrap();
    fs::write(folder.path().join("card.toml"), "").unwrap();
    let tune = "tune --no-chains --output card.toml --csv times.csv c2c/2@4 fwht/4@1";
    assert_contains(
        &outcome(&mut on_gpu(folder.path(), tune)).unwrap(),
        "so small a batch",
    );
    let rows = rows(folder.path());
    assert_eq!([&rows[0][5], &rows[1][0]], ["verified", "c2c/2@4"]);
    assert_eq!(
        Tuning::read(&folder.path().join("card.toml"))
            .unwrap()
            .entries
            .len(),
        1
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_interrupted_run_keeps_what_it_measured() {
    let folder = tempdir().unwrap();
    let tune = "tune --no-chains --jobs 1 --output card.toml --csv times.csv c2c/2@4 c2c/4096@4";
    let mut tuner = on_gpu(folder.path(), tune)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while rows(folder.path())
        .iter()
        .all(|row| &row[0] != "c2c/4096@4")
    {
        assert!(tuner.try_wait().unwrap().is_none(), "the tuner ended early");
        thread::sleep(Duration::from_millis(20));
    }
    let second = outcome(&mut on_gpu(
        folder.path(),
        "tune --output card.toml c2c/3@1",
    ));
    tuner.kill().unwrap();
    tuner.wait().unwrap();
    assert_contains(&second.unwrap_err(), "another run");
    let kept = Tuning::read(&folder.path().join("card.toml")).unwrap();
    assert_eq!(kept.measured, ["c2c/2@4"]);
    assert_eq!(kept.entries[0].subject.lens, [2]);
}

#[rstest]
#[case::no_profile("--output notes.txt", "damaged")]
#[case::another_device("--output other.toml", "made for \"An abacus\"")]
#[case::no_csv_of_ours("--output card.toml --csv notes.txt", "first line")]
#[case::one_file_for_both("--output notes.txt --csv notes.txt", "both name")]
#[case::no_folder("--output absent/card.toml", "cannot be written")]
#[case::too_little_memory("--output card.toml --shared-bytes 100", "`shared_bytes` is 100")]
fn tune_overwrites_nothing_else(#[case] arguments: &str, #[case] cause: &str) {
    let folder = tempdir().unwrap();
    let files = [
        ("notes.txt", "Our notes."),
        (
            "other.toml",
            "format = 1\ndevice = 'An abacus'\nruntime = 'cuda'\nentries = []",
        ),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let message = outcome(&mut on_gpu(
        folder.path(),
        &format!("tune c2c/2@1 {arguments}"),
    ))
    .unwrap_err();
    assert_contains(&message, cause);
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn a_named_profile_that_is_missing_is_an_error_and_no_silent_default() {
    let folder = tempdir().unwrap();
    let message =
        outcome(on_gpu(folder.path(), "bench c2c/2@1").env("BUTTERFLY_PROFILE", "absent.toml"))
            .unwrap_err();
    assert_contains(
        &message,
        "\"absent.toml\", which BUTTERFLY_PROFILE names, cannot be used",
    );
}
