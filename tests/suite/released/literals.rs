//! Every struct of 0.1 that a game can write out in full. None of them may gain a field.

use avian3d::prelude::LayerMask;
use bevy::prelude::*;
use bevy_character_modules::{authoring::Module, prelude::*};

#[test]
fn a_full_literal_of_each_module_is_a_registered_module() {
    fn module<M: Module + std::fmt::Debug>(literal: M) {
        let registered = crate::harness::simulator().modules().get(M::INFO.name).unwrap();
        assert_eq!(registered.schema().fields().len(), literal.field_len(), "{literal:?}");
    }

    module(AirMove {
        priority: 1_i32,
        enabled: true,
        gravity: 1_f32,
        fall_scale: 1_f32,
        terminal_speed: 1_f32,
        soft_apex: 1_f32,
        corner_nudge: 1_f32,
        control: AirControl::Thrust,
        speed: 1_f32,
        acceleration: 1_f32,
        drag: 1_f32,
        overspeed_drag: 1_f32,
        side_speed: 1_f32,
        turn_rate: 1_f32,
        facing: Facing::Look,
    });
    module(Dash {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        time: 1_f32,
        exit_speed: 1_f32,
        cooldown: 1_f32,
        air_count: 1_u32,
        on_ground: true,
    });
    module(Dive {
        priority: 1_i32,
        enabled: true,
        min_speed: 1_f32,
        boost: 1_f32,
        max_speed: 1_f32,
        height: 1_f32,
        braking: 1_f32,
    });
    module(Glide {
        priority: 1_i32,
        enabled: true,
        fall_speed: 1_f32,
        braking: 1_f32,
        speed: 1_f32,
        acceleration: 1_f32,
        turn_rate: 1_f32,
    });
    module(GroundPound { priority: 1_i32, enabled: true, wind_up: 1_f32, speed: 1_f32, recovery: 1_f32 });
    module(WallRun {
        priority: 1_i32,
        enabled: true,
        min_speed: 1_f32,
        time: 1_f32,
        gravity_scale: 1_f32,
        max_fall_speed: 1_f32,
        reach: 1_f32,
        max_angle: 1_f32,
    });
    module(WallSlide {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        braking: 1_f32,
        reach: 1_f32,
        max_angle: 1_f32,
    });
    module(PlatformRide {
        priority: 1_i32,
        enabled: true,
        layers: LayerMask::ALL,
        turn_facing: true,
        keep_velocity: KeptVelocity::Upward,
        memory: 1_f32,
    });
    module(ClimbWall {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        gap: 1_f32,
        follows_look: true,
        pull_up_time: 1_f32,
        layers: LayerMask::ALL,
        reach: 1_f32,
        max_tilt: 1_f32,
        let_go_speed: 1_f32,
        leap_speed: 1_f32,
        leap_up_speed: 1_f32,
        regrab_delay: 1_f32,
    });
    module(Ladder {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        slide_speed: 1_f32,
        follows_look: true,
        reach: 1_f32,
        pull_up_time: 1_f32,
        let_go_speed: 1_f32,
        leap_speed: 1_f32,
        leap_up_speed: 1_f32,
        regrab_delay: 1_f32,
    });
    module(LedgeGrab {
        priority: 1_i32,
        enabled: true,
        low_probe: 1_f32,
        high_probe: 1_f32,
        min_ledge_height: 1_f32,
        reach: 1_f32,
        max_ledge_slope: 1_f32,
        hang_depth: 1_f32,
        stick_delay: 1_f32,
        auto_climb_drop: 1_f32,
        let_go_speed: 1_f32,
        regrab_delay: 1_f32,
        fast_climb_time: 1_f32,
        slow_climb_time: 1_f32,
        slow_climb_cancel: 1_f32,
        climb_inset: 1_f32,
    });
    module(LedgeShimmy {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        turns_corners: true,
        max_step: 1_f32,
    });
    module(Mantle {
        priority: 1_i32,
        enabled: true,
        min_height: 1_f32,
        max_height: 1_f32,
        max_air_height: 1_f32,
        reach: 1_f32,
        max_top_slope: 1_f32,
        time: 1_f32,
        inset: 1_f32,
    });
    module(CrouchSlide { priority: 1_i32, enabled: true, min_speed: 1_f32, time: 1_f32, turn_rate: 1_f32 });
    module(GroundMove {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        acceleration: 1_f32,
        acceleration_falloff: 1_f32,
        start_speed: 1_f32,
        braking: 1_f32,
        turn_rate: 1_f32,
        facing: Facing::Look,
        steering: Steering::Free,
    });
    module(Skid { priority: 1_i32, enabled: true, min_speed: 1_f32, angle: 1_f32, braking: 1_f32 });
    module(SlopeSlide {
        priority: 1_i32,
        enabled: true,
        angle: 1_f32,
        slippery_angle: 1_f32,
        acceleration: 1_f32,
        max_speed: 1_f32,
        steering: 1_f32,
        run_out: 1_f32,
    });
    module(StrafeMove {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        acceleration: 1_f32,
        friction: 1_f32,
        stop_speed: 1_f32,
        gravity: 1_f32,
        terminal_speed: 1_f32,
        air_speed: 1_f32,
        air_acceleration: 1_f32,
        facing: Facing::Look,
    });
    module(AirJump {
        priority: 1_i32,
        enabled: true,
        count: 1_u32,
        height: 1_f32,
        min_height: 1_f32,
        redirects: true,
    });
    module(Backflip { priority: 1_i32, enabled: true, height: 1_f32, speed: 1_f32, max_speed: 1_f32 });
    module(ChainJump {
        priority: 1_i32,
        enabled: true,
        window: 1_f32,
        buffer_time: 1_f32,
        speed_kept: 1_f32,
        double_height: 1_f32,
        min_height: 1_f32,
        speed_bonus: 1_f32,
        triple_height: 1_f32,
        triple_min_speed: 1_f32,
    });
    module(Jump {
        priority: 1_i32,
        enabled: true,
        height: 1_f32,
        min_height: 1_f32,
        speed_bonus: 1_f32,
        speed_kept: 1_f32,
        coyote_time: 1_f32,
        buffer_time: 1_f32,
    });
    module(LongJump {
        priority: 1_i32,
        enabled: true,
        min_speed: 1_f32,
        speed_scale: 1_f32,
        max_speed: 1_f32,
        height: 1_f32,
        gravity_scale: 1_f32,
    });
    module(SideFlip { priority: 1_i32, enabled: true, height: 1_f32, speed: 1_f32 });
    module(WallJump {
        priority: 1_i32,
        enabled: true,
        height: 1_f32,
        min_height: 1_f32,
        speed: 1_f32,
        mirrors: true,
        control_delay: 1_f32,
        reach: 1_f32,
        window: 1_f32,
        min_speed: 1_f32,
        max_angle: 1_f32,
    });
    module(Fly {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        sprint_scale: 1_f32,
        acceleration: 1_f32,
        follows_look: true,
    });
    module(Knockback { priority: 1_i32, enabled: true, scale: 1_f32, stun_time: 1_f32, braking: 1_f32 });
    module(RootMotion { priority: 1_i32, enabled: true, scale: 1_f32, turn_rate: 1_f32, lifts: true });
    module(Swim {
        priority: 1_i32,
        enabled: true,
        speed: 1_f32,
        sprint_speed: 1_f32,
        acceleration: 1_f32,
        drag: 1_f32,
        follows_look: true,
        min_depth: 1_f32,
        float_depth: 1_f32,
        rise_speed: 1_f32,
        leap_height: 1_f32,
        max_bank: 1_f32,
    });
    module(Crouch {
        priority: 1_i32,
        enabled: true,
        height: 1_f32,
        speed_scale: 1_f32,
        mode: ButtonMode::Toggle,
        auto: true,
        look_ahead: 1_f32,
        auto_layers: LayerMask::ALL,
    });
    module(Sprint { priority: 1_i32, enabled: true, speed_scale: 1_f32, mode: ButtonMode::Toggle });
}

#[expect(dead_code, reason = "it only has to compile")]
fn other_literals(target: Entity, key: KeyCode) {
    let _ = CharacterMotor {
        height: 1_f32,
        radius: 1_f32,
        step_height: 1_f32,
        max_slope: 1_f32,
        skin: 1_f32,
        solid_layers: LayerMask::ALL,
        mass: 1_f32,
        push_force: 1_f32,
    };
    let keys = KeyboardControls {
        forward: key,
        back: key,
        left: key,
        right: key,
        buttons: vec![(IntentButton::JUMP, key)],
    };
    let _ = (
        CharacterUp(Dir3::Y),
        ViewDirection(Dir3::Y),
        CharacterPreset(Handle::<Preset>::default()),
        Suspended,
    );
    let _ = (Knock(Vec3::Y), Conveyor(Vec3::Y), LaunchPad(Vec3::Y));
    let _ = (
        Climbable,
        Grabbable,
        LadderSurface,
        NoGrab,
        Slippery,
        Water,
        CharacterModulesPlugin,
        KeyboardPlugin,
    );
    let _ = (target, &keys);
    #[cfg(feature = "camera")]
    let _ = (
        CharacterCameraPlugin,
        CharacterCamera {
            target,
            perspective: Perspective::FirstPerson,
            yaw: 1_f32,
            pitch: 1_f32,
            distance: 1_f32,
            sensitivity: 1_f32,
            ease_time: 1_f32,
            head_bob: 1_f32,
            landing_dip: 1_f32,
        },
    );
    #[cfg(feature = "figure")]
    let _ = (FigurePlugin, Figure { color: Color::WHITE });
    #[cfg(feature = "bevy_enhanced_input")]
    let _ = bevy_character_modules::enhanced_input::InputBindings {
        keys: Some(keys),
        mouse_sensitivity: 1_f32,
        gamepad: bevy_enhanced_input::prelude::GamepadDevice::Any,
        stick_sensitivity: 1_f32,
    };
}
