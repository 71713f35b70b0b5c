//! The size of a card's L2 cache, which CubeCL does not report.

/// A word of a card's name, and its L2 cache in MiB as NVIDIA specifies it.
const CARDS: [(&str, usize); 6] = [
    ("H100", 50),
    ("H200", 50),
    ("A100", 40),
    ("4090", 72),
    ("L4", 48),
    ("T4", 4),
];

/// These words mark a device that has only a part of the named card's cache.
const PARTIAL: [&str; 2] = ["MIG", "Laptop"];

/// The L2 cache of the device with this name, if it is known.
pub(super) fn bytes(name: &str) -> Option<usize> {
    let has = |wanted: &str| name.split([' ', '-']).any(|word| word == wanted);
    let &(_, mebibytes) = CARDS.iter().find(|(card, _)| has(card))?;
    (!PARTIAL.into_iter().any(has)).then_some(mebibytes << 20)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("NVIDIA H100 80GB HBM3", Some(50))]
    #[case("NVIDIA A100-SXM4-80GB", Some(40))]
    #[case("Tesla T4", Some(4))]
    #[case("NVIDIA H100 80GB HBM3 MIG 1g.10gb", None)]
    #[case("NVIDIA RTX A1000", None)]
    #[case("NVIDIA L40S", None)]
    fn only_a_whole_word_names_a_card(#[case] name: &str, #[case] mebibytes: Option<usize>) {
        assert_eq!(super::bytes(name), mebibytes.map(|size| size << 20));
    }
}
