//! The colour of each state, the same in a plot, on the timeline and on the trail.

/// Twelve colours that stay apart on a light and on a dark ground.
const COLORS: [[u8; 3]; 12] = [
    [230, 159, 0],
    [213, 60, 50],
    [204, 101, 187],
    [140, 100, 240],
    [0, 180, 190],
    [190, 180, 20],
    [240, 120, 120],
    [150, 100, 60],
    [120, 190, 50],
    [60, 80, 200],
    [170, 30, 100],
    [110, 140, 150],
];

/// Red, green and blue for a state.
pub(crate) fn state_color(state: Option<&str>, registry: &crate::module::ModuleRegistry) -> [u8; 3] {
    let Some(module) = state.and_then(|name| registry.get(name)) else { return [130; 3] };
    module.color().unwrap_or_else(|| {
        let index = registry.iter().take_while(|other| other.info().name != module.info().name).count();
        let darkening = [1.0, 0.72, 0.5][index / COLORS.len() % 3];
        COLORS[index % COLORS.len()].map(|channel| (f32::from(channel) * darkening) as u8)
    })
}
