use crate::bridge::AlertNode;
use crate::class::rules::{Any, Within};
use crate::class::{EnumValue, NodeList, Shared, class_enum, id_of, node_from, properties};
use crate::ffi::Nullable;
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::behaviour::{Alert, AlertState as State};

/// Turns glimpses into suspicion, and enough suspicion into an alarm.
///
/// List a guard's detectors in `detectors` and connect `state_changed`, or drive it yourself with
/// `update_detection`. With the defaults, 3⅓ s in sight gives `ALERT`, and 6⅔ s out of sight brings
/// it back to `UNAWARE`.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct AlertSystem {
    state: Shared<AlertNode>,
    base: Base<Node>,
}

class_enum!(AlertSystem.AlertState {
    /// No suspicion at all.
    UNAWARE = State::Unaware,
    /// Some suspicion, but less than `alert_threshold`.
    SUSPICIOUS = State::Suspicious,
    /// Suspicion has reached `alert_threshold`.
    ALERT = State::Alert,
});

#[godot_api]
impl AlertSystem {
    /// `current_state` has changed.
    #[signal]
    fn state_changed(new_state: EnumValue<AlertState>);

    /// `suspicion_level` has changed.
    #[signal]
    fn suspicion_changed(level: f64);

    /// What it remembered is older than `memory_time`, or was reset.
    #[signal]
    fn target_forgotten();

    /// Whether it remembers a stimulus.
    #[func]
    fn has_memory(&self) -> bool {
        self.state.get().alert.borrow().memory().is_some()
    }

    /// What it last saw or was told of. Null after a noise, and without a memory.
    #[func]
    fn get_last_known_target(&self) -> Option<Gd<Node>> {
        node_from(self.state.get().alert.borrow().memory()?.target?)
    }

    /// Where its latest stimulus was, or `INF`. It never knows more than was sensed.
    #[func]
    fn get_last_known_position(&self) -> Vector3 {
        ThreeD::or_nowhere(self.state.get().alert.borrow().memory().map(|memory| memory.position))
    }

    /// Where the target is if it kept going as last seen, for up to 2 s; or `INF`.
    #[func]
    fn get_predicted_position(&self) -> Vector3 {
        ThreeD::or_nowhere(
            self.state.get().alert.borrow().memory().map(|memory| memory.predicted()),
        )
    }

    /// A stimulus from the game, such as an alarm or a hit taken. By default it raises `ALERT`.
    #[func(gd_self)]
    fn report(
        this: Gd<Self>,
        position: Vector3,
        #[opt(default = Nullable::NULL)] target: Nullable<Node>,
        #[opt(default = f64::INFINITY)] amount: f64,
    ) {
        let state = this.bind().state.clone();
        state.report(ThreeD::to_core(position), target.0.as_ref().map(id_of), amount);
    }

    /// `get_last_known_position` in a 2D game.
    #[func]
    fn get_last_known_position_2d(&self) -> Vector2 {
        TwoD::or_nowhere(self.state.get().alert.borrow().memory().map(|memory| memory.position))
    }

    /// `get_predicted_position` in a 2D game.
    #[func]
    fn get_predicted_position_2d(&self) -> Vector2 {
        TwoD::or_nowhere(self.state.get().alert.borrow().memory().map(|memory| memory.predicted()))
    }

    /// `report` in a 2D game.
    #[func(gd_self)]
    fn report_2d(
        this: Gd<Self>,
        position: Vector2,
        #[opt(default = Nullable::NULL)] target: Nullable<Node>,
        #[opt(default = f64::INFINITY)] amount: f64,
    ) {
        let state = this.bind().state.clone();
        state.report(TwoD::to_core(position), target.0.as_ref().map(id_of), amount);
    }

    /// Lets `delta` seconds pass with a target in sight or not. Call it on every physics tick, unless
    /// `detectors` lists any.
    #[func(gd_self)]
    fn update_detection(this: Gd<Self>, is_visible: bool, delta: f64) {
        let state = this.bind().state.clone();
        state.update_by_hand(is_visible, delta);
    }

    /// Raises `suspicion_level` at once, or lowers it by a negative `amount`.
    #[func(gd_self)]
    fn add_suspicion(this: Gd<Self>, amount: f64) {
        let state = this.bind().state.clone();
        state.add_suspicion(amount);
    }

    /// `suspicion_level` as a share of `alert_threshold`, from 0 to 1: what a meter shows.
    #[func]
    fn get_suspicion_ratio(&self) -> f64 {
        self.state.get().alert.borrow().suspicion().ratio()
    }

    /// Its suspicion of one target. Without `per_target` that is `suspicion_level` for each that has
    /// had a part in it, and 0 for any other.
    #[func]
    fn get_suspicion(&self, target: Option<Gd<Node>>) -> f64 {
        target.map_or(0.0, |target| self.state.get().alert.borrow().level_of(id_of(&target)))
    }

    /// Returns to `UNAWARE` with no suspicion and no memory.
    #[func(gd_self)]
    fn reset(this: Gd<Self>) {
        let state = this.bind().state.clone();
        state.change(Alert::reset);
    }

    #[func]
    fn get_current_state(&self) -> EnumValue<AlertState> {
        EnumValue::new(self.state.get().alert.borrow().suspicion().state() as i64)
    }
}

properties! { AlertSystem;
    "" {
        /// If any are listed, it updates itself from them on each physics tick, and `update_detection`
        /// only warns.
        detectors: NodeList<Node> = Any;
    }
    "Suspicion" {
        /// Gain per second while a target is visible.
        suspicion_rate: f64 = Within::positive(200.0, "/s");
        /// Loss per second while none is.
        suspicion_decay: f64 = Within::positive(200.0, "/s");
        /// The level at which it turns `ALERT`, and the highest that `suspicion_level` goes.
        alert_threshold: f64 = Within::positive(200.0, "").at_least(0.001);
        /// How long `ALERT` lasts after the last stimulus of any kind.
        alert_hold_time: f64 = Within::positive(30.0, "s");
        /// Makes suspicion grow in proportion to the most visible target. It casts rays on each tick.
        scale_by_visibility: bool = Any;
        /// What a noise adds, times its loudness, when a listed `HearingDetector` hears it.
        noise_suspicion: f64 = Within::positive(200.0, "");
        /// Scales `noise_suspicion` by a noise's tag, such as `{"step": 0.5}`. At 0 the noise is ignored.
        /// A `gunshot`, `explosion` or `scream` that is not listed is an `ALERT` at once.
        noise_weights: VarDictionary = Any;
        /// A target that is seen within this distance is an `ALERT` at once.
        instant_alert_range: f64 = Within::positive(100.0, "");
        /// Gives each target a level of its own. The highest is `suspicion_level`.
        per_target: bool = Any;
        /// How long it remembers its latest stimulus.
        memory_time: f64 = Within::positive(120.0, "s");
        /// From 0 to `alert_threshold`. The state follows when you set it.
        suspicion_level(custom): f64 = Within::positive(100.0, "");
    }
}
node_class!(AlertSystem<AlertNode>: Node, NodeNotification, on_validate_property);
