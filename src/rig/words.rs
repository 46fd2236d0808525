//! The words of a bone's or a clip's name, however its tool spells them.

use heck::ToSnakeCase;

/// In lower case, and without numbers.
pub(super) fn words(name: &str) -> Vec<String> {
    let spelled = name.replace(|c: char| c.is_ascii_digit(), " ").to_snake_case();
    spelled.split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Without what a tool puts before it, as in `mixamorig:Hips`.
pub(super) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// What "run" and "running", or "slide" and "sliding", have in common.
pub(super) fn stem(word: &str) -> String {
    let cut = |ending: &str| word.strip_suffix(ending).filter(|rest| rest.len() >= 3);
    let mut letters =
        Vec::from_iter(["ing", "ed", "e", "s"].into_iter().find_map(cut).unwrap_or(word).chars());
    letters.dedup();
    letters.into_iter().collect()
}
