//! Delays and loses the packets that an app receives, and counts their bytes. lightyear's own
//! conditioner is not seeded.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use lightyear::{
    link::{LinkReceiveSystems, RecvPayload},
    prelude::*,
};

#[derive(Resource, Clone, Copy)]
pub struct BadNetwork {
    /// There and back.
    pub round_trip: Duration,
    /// The share of the packets that are lost, each way.
    pub loss: f32,
    pub seed: u64,
}

/// The bytes that have been sent to this app, lost or not, without the headers of UDP and IP.
#[derive(Resource, Default)]
pub struct BytesReceived(pub usize);

struct Underway {
    arrives_at: Duration,
    link: Entity,
    packet: RecvPayload,
}

impl Plugin for BadNetwork {
    fn build(&self, app: &mut App) {
        app.insert_resource(*self)
            .init_resource::<BytesReceived>()
            .add_systems(PreUpdate, hold_back.in_set(LinkReceiveSystems::ApplyConditioner));
    }
}

fn hold_back(
    (time, network): (Res<Time<Real>>, Res<BadNetwork>),
    mut links: Query<(Entity, &mut Link)>,
    mut bytes: ResMut<BytesReceived>,
    mut underway: Local<VecDeque<Underway>>,
    mut rng: Local<Option<fastrand::Rng>>,
) {
    let rng = rng.get_or_insert_with(|| fastrand::Rng::with_seed(network.seed));
    for (entity, mut link) in &mut links {
        for packet in link.recv.drain() {
            bytes.0 += packet.len();
            if rng.f32() >= network.loss {
                let arrives_at = time.elapsed() + network.round_trip / 2;
                underway.push_back(Underway { arrives_at, link: entity, packet });
            }
        }
    }
    while let Some(Underway { link, packet, .. }) =
        underway.pop_front_if(|next| next.arrives_at <= time.elapsed())
    {
        if let Ok((_, mut link)) = links.get_mut(link) {
            link.recv.push_raw(packet);
        }
    }
}
