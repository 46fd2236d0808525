//! All that joins the characters to lightyear. Copy this file into your game.

use std::{marker::PhantomData, time::Duration};

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_character_modules::{
    CharacterSystems, PackedIntent,
    networking::{Networked, ReplicatedView},
    prelude::*,
    saving::SavedCharacter,
};
use bevy_replicon::prelude::{AppVisibilityExt, SingleComponent, VisibilityFilter};
use lightyear::prelude::{
    client::input::InputSystems,
    input::{
        InputConfig,
        native::{ActionState, InputMarker, InputPlugin},
    },
    *,
};

pub const TICK: Duration = Duration::from_micros(15_625);

/// The server sends at half its tick rate.
const SEND_INTERVAL: Duration = TICK.saturating_mul(2);

/// What the player asks for. Write it from the keyboard or a gamepad.
#[derive(Resource, Default)]
pub struct LocalIntent(pub Intent);

/// For the server and the clients, after lightyear's plugins.
pub fn protocol(app: &mut App) {
    app.component::<SavedCharacter>().replicate().predict();
    app.component::<ReplicatedView>().replicate().add_interpolation_with(ReplicatedView::lerp);
    app.add_plugins(InputPlugin::<PackedIntent> {
        config: InputConfig { packet_redundancy: 8, ..default() },
    })
    .add_systems(FixedUpdate, unpack_inputs)
    .configure_sets(FixedPostUpdate, CharacterSystems::Save.before(PredictionSystems::UpdateHistory));
}

fn unpack_inputs(mut characters: Query<(&ActionState<PackedIntent>, &mut Intent)>) {
    for (input, mut intent) in &mut characters {
        *intent = input.0.unpack(&[]);
    }
}

pub fn server(app: &mut App) {
    app.insert_resource(ReplicationMetadata::new(SEND_INTERVAL))
        .add_visibility_filter::<Sent<SavedCharacter>>()
        .add_visibility_filter::<Sent<ReplicatedView>>();
}

/// Makes a character on the server a client's: that client predicts it, and the others watch it.
pub fn owned_by(link: Entity, peer: PeerId) -> impl Bundle {
    (
        (Networked::default(), ActionState::<PackedIntent>::default()),
        Replicate::to_clients(NetworkTarget::All),
        PredictionTarget::to_clients(NetworkTarget::Single(peer)),
        InterpolationTarget::to_clients(NetworkTarget::AllExceptSingle(peer)),
        ControlledBy { owner: link, lifetime: default() },
        Sent::<SavedCharacter> { link, to_owner: true, component: PhantomData },
        Sent::<ReplicatedView> { link, to_owner: false, component: PhantomData },
    )
}

/// Sends a component only to the owner of its entity, or only to the others.
#[derive(Component)]
#[component(immutable)]
struct Sent<C: Component> {
    link: Entity,
    to_owner: bool,
    component: PhantomData<C>,
}

impl<C: Component<Mutability = Mutable>> VisibilityFilter for Sent<C> {
    type ClientComponent = Self;
    type Scope = SingleComponent<C>;

    fn is_visible(&self, client: Entity, _: Option<&Self>) -> bool {
        (client == self.link) == self.to_owner
    }
}

pub fn client(app: &mut App) {
    // Inputs are sent this many ticks early, so that the next packet makes up for one that is lost.
    let sync = SyncConfig { jitter_margin: 3.0, ..default() };
    app.insert_resource(InputTimelineConfig::default().with_sync_config(sync))
        .insert_resource(PredictionManager::default())
        .init_resource::<LocalIntent>()
        .add_systems(
            FixedPreUpdate,
            pack_input.in_set(InputSystems::WriteClientInputs).run_if(not(is_in_rollback)),
        );
}

/// For the character that a client gets with `Predicted`, beside the same preset as on the server.
pub fn predicted() -> impl Bundle {
    (Networked::default(), ActionState::<PackedIntent>::default(), InputMarker::<PackedIntent>::default())
}

fn pack_input(
    mut local: ResMut<LocalIntent>,
    mut input: Single<&mut ActionState<PackedIntent>, With<InputMarker<PackedIntent>>>,
) {
    input.0 = PackedIntent::take(&mut local.0, &[]);
}
