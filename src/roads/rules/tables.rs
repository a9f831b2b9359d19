//! The profiles. Speeds are in km/h, on an empty road.

#[expect(clippy::struct_excessive_bools, reason = "it is a table, and each is named where it is given")]
pub struct Rules {
    /// The keys that grant or refuse access, the most specific first.
    pub access_keys: &'static [&'static str],
    /// By `highway`. Other classes are closed, unless an access tag opens them.
    pub speeds: &'static [(&'static str, u8)],
    /// On a class that is open only because an access tag says so.
    pub permitted_speed: u8,
    pub top_speed: u8,
    /// The share of `maxspeed` that is kept up, in place of the class's speed. `None` takes no notice of it.
    pub share_of_limit: Option<f32>,
    /// The top speed on each `surface`.
    pub surfaces: &'static [(&'static str, u8)],
    pub one_ways: OneWays,
    /// Whether it may get off and push, wherever one may walk.
    pub can_be_pushed: bool,
    pub has_motor: bool,
    /// Whether it may use a `motorroad`.
    pub uses_motorroads: bool,
    pub barriers: Barriers,
    /// Whether turn restrictions bind it.
    pub obeys_restrictions: bool,
    /// The delay of a right-angled turn at a junction. It grows with the square of the angle.
    pub turn_s: f32,
    pub u_turn_s: f32,
    pub signal_s: f32,
    pub gate_s: f32,
    /// In m/s as the crow flies, for where there is no road.
    pub line_mps: f64,
}

/// Of the plain `oneway` tag. One that names the profile, such as `oneway:moped`, comes first.
#[derive(PartialEq)]
pub enum OneWays {
    Obeyed,
    /// Unless there is a contraflow lane.
    ObeyedByBicycles,
    Ignored,
}

/// Values of `barrier`. An access tag on the node overrides them.
pub enum Barriers {
    PassesOnly(&'static [&'static str]),
    StoppedBy(&'static [&'static str]),
}

pub const GATES: &[&str] = &["gate", "lift_gate", "swing_gate", "sliding_gate"];
const OPEN_TO_MOTORS: Barriers = Barriers::PassesOnly(&[
    "no",
    "entrance",
    "toll_booth",
    "border_control",
    "cattle_grid",
    "height_restrictor",
    "kerb",
]);
const WALLS: Barriers = Barriers::StoppedBy(&["wall", "fence", "hedge", "retaining_wall"]);

pub const WALKING_SPEED: u8 = 5;
pub const PUSHING_SPEED: u8 = 4;

pub const CAR: Rules = Rules {
    access_keys: &["motorcar", "motor_vehicle", "vehicle", "access"],
    speeds: &[
        ("motorway", 90),
        ("trunk", 80),
        ("primary", 60),
        ("secondary", 52),
        ("tertiary", 40),
        ("motorway_link", 45),
        ("trunk_link", 40),
        ("primary_link", 30),
        ("secondary_link", 25),
        ("tertiary_link", 20),
        ("unclassified", 25),
        ("residential", 25),
        ("road", 20),
        ("service", 15),
        ("living_street", 10),
    ],
    permitted_speed: 10,
    top_speed: 110,
    share_of_limit: Some(0.8),
    surfaces: &[("sett", 40), ("cobblestone", 30), ("unpaved", 35), ("gravel", 35), ("dirt", 30), ("ground", 30)],
    one_ways: OneWays::Obeyed,
    can_be_pushed: false,
    has_motor: true,
    uses_motorroads: true,
    barriers: OPEN_TO_MOTORS,
    obeys_restrictions: true,
    turn_s: 3.0,
    u_turn_s: 25.0,
    signal_s: 2.0,
    gate_s: 45.0,
    line_mps: 5.3,
};

/// A moped: a car's streets without the motorways, at up to 45 km/h.
pub const SCOOTER: Rules = Rules {
    access_keys: &["moped", "motorcycle", "motor_vehicle", "vehicle", "access"],
    speeds: &[
        ("trunk", 45),
        ("primary", 45),
        ("secondary", 42),
        ("tertiary", 38),
        ("trunk_link", 35),
        ("primary_link", 30),
        ("secondary_link", 25),
        ("tertiary_link", 20),
        ("unclassified", 25),
        ("residential", 25),
        ("road", 20),
        ("service", 15),
        ("living_street", 10),
    ],
    top_speed: 45,
    uses_motorroads: false,
    u_turn_s: 15.0,
    line_mps: 5.0,
    ..CAR
};

pub const BICYCLE: Rules = Rules {
    access_keys: &["bicycle", "vehicle", "access"],
    speeds: &[
        ("cycleway", 15),
        ("trunk", 15),
        ("primary", 15),
        ("secondary", 15),
        ("tertiary", 15),
        ("trunk_link", 15),
        ("primary_link", 15),
        ("secondary_link", 15),
        ("tertiary_link", 15),
        ("unclassified", 15),
        ("residential", 15),
        ("road", 15),
        ("service", 15),
        ("living_street", 15),
        ("path", 12),
        ("track", 12),
    ],
    permitted_speed: 15,
    top_speed: 15,
    share_of_limit: None,
    surfaces: &[
        ("paving_stones", 10),
        ("compacted", 10),
        ("wood", 10),
        ("sett", 9),
        ("ground", 9),
        ("dirt", 8),
        ("cobblestone", 7),
        ("unpaved", 7),
        ("gravel", 7),
        ("grass", 6),
        ("sand", 3),
    ],
    one_ways: OneWays::ObeyedByBicycles,
    can_be_pushed: true,
    has_motor: false,
    uses_motorroads: false,
    barriers: WALLS,
    obeys_restrictions: true,
    turn_s: 5.0,
    u_turn_s: 20.0,
    signal_s: 2.0,
    gate_s: 0.0,
    line_mps: 2.8,
};

pub const FOOT: Rules = Rules {
    access_keys: &["foot", "access"],
    speeds: &[
        ("footway", WALKING_SPEED),
        ("pedestrian", WALKING_SPEED),
        ("path", WALKING_SPEED),
        ("track", WALKING_SPEED),
        ("cycleway", WALKING_SPEED),
        ("platform", WALKING_SPEED),
        ("trunk", WALKING_SPEED),
        ("primary", WALKING_SPEED),
        ("secondary", WALKING_SPEED),
        ("tertiary", WALKING_SPEED),
        ("trunk_link", WALKING_SPEED),
        ("primary_link", WALKING_SPEED),
        ("secondary_link", WALKING_SPEED),
        ("tertiary_link", WALKING_SPEED),
        ("unclassified", WALKING_SPEED),
        ("residential", WALKING_SPEED),
        ("road", WALKING_SPEED),
        ("service", WALKING_SPEED),
        ("living_street", WALKING_SPEED),
        ("steps", 2),
    ],
    permitted_speed: WALKING_SPEED,
    top_speed: WALKING_SPEED,
    share_of_limit: None,
    surfaces: &[("sand", 3)],
    one_ways: OneWays::Ignored,
    can_be_pushed: false,
    has_motor: false,
    uses_motorroads: false,
    barriers: WALLS,
    obeys_restrictions: false,
    turn_s: 0.0,
    u_turn_s: 0.0,
    signal_s: 2.0,
    gate_s: 0.0,
    line_mps: 1.1,
};
