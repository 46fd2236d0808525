//! Writes the model and the level of the example `own_art`: `cargo run --example make_art`.

mod art;

fn main() -> std::io::Result<()> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/own_art/assets");
    std::fs::write(folder.join("hero.glb"), art::Hero::default().build().to_bytes())?;
    std::fs::write(folder.join("town.glb"), art::town().to_bytes())
}
