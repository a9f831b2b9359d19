use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{Kind, Places, Survey, Water};
use crate::{extract::Tags, spatial::Position};

/// So many metres east and north of a point.
fn at(east_m: f64, north_m: f64) -> Position {
    Position::new(47.0, 9.0).unwrap().travel(90.0, east_m).travel(0.0, north_m)
}

/// Streets that run east, each 100 m north of the last, with a door every 40 m.
#[derive(Default)]
struct Map {
    survey: Survey,
    north_m: f64,
}

impl Map {
    fn street(&mut self, name: &str, numbers: &[&str], tags: &[(&str, &str)]) -> &mut Self {
        self.north_m += 100.0;
        let line = [0.0, 200.0, 400.0].map(|east_m| at(east_m, self.north_m).to_e7());
        let (of_doors, of_way): (Vec<_>, Vec<_>) = tags.iter().partition(|(key, _)| key.starts_with("addr:"));
        self.survey
            .add_way(&[line.to_vec()], Tags(&[&[("highway", "residential"), ("name", name)], &of_way[..]].concat()));
        for (index, number) in numbers.iter().enumerate() {
            let tags = [&[("addr:street", name), ("addr:housenumber", number)], &of_doors[..]].concat();
            self.survey.add_node(at(index as f64 * 40.0, self.north_m + 10.0), Tags(&tags));
        }
        self
    }

    fn node(&mut self, east_m: f64, tags: &[(&str, &str)]) -> &mut Self {
        self.survey.add_node(at(east_m, self.north_m + 20.0), Tags(tags));
        self
    }

    fn next_village(&mut self) -> &mut Self {
        self.north_m += 5000.0;
        self
    }

    fn places(&mut self) -> Places {
        Places::new(std::mem::take(&mut self.survey))
    }
}

#[track_caller]
fn assert_finds(places: &Places, kind: Kind, label: &str, queries: &[&str]) {
    for query in [label].iter().chain(queries) {
        let found = places.search(query, None, 3);
        let first = found.first().map(|place| (place.kind, place.label.as_str()));
        assert_eq!(first, Some((kind, label)), "{query}: {found:?}");
    }
}

#[test]
fn german_compounds_are_found_joined_split_and_abbreviated() {
    let town = [("addr:city", "Köln"), ("addr:postcode", "50667")];
    let places = Map::default()
        .street("Hauptstraße", &["1", "12", "12a", "20-24", "30;32"], &town)
        .street("Alte Hauptstraße", &["12", "7"], &town)
        .street("Hauptplatz", &["12"], &town)
        .street("Mühlenweg", &["3"], &town)
        .street("St.-Anna-Str.", &["5"], &town)
        .places();
    let careless = [
        "hauptstrasse 12",
        "HAUPTSTR. 12",
        "Hauptstr.12",
        "Haupt Strasse 12",
        "Haupt-Str 12",
        "12 Hauptstra",
        "Huaptstraße 12",
        "Hauptstrßae 12",
        "Huaptstr 12",
        "50667 Koeln, Hauptstraße Nr. 12",
        "Hauptstraße 12/3",
        "Hauptstraße 12, Köln, Deutschland, bitte klingeln",
    ];
    assert_finds(&places, Kind::Address, "Hauptstraße 12, Köln", &careless);
    assert_finds(&places, Kind::Address, "Hauptstraße 12a, Köln", &["Hauptstraße 12 A", "12-a hauptstr"]);
    assert_finds(&places, Kind::Address, "Hauptstraße 20-24, Köln", &["Hauptstraße 20 – 24", "Hauptstraße 22"]);
    assert_finds(&places, Kind::Address, "Hauptstraße 30;32, Köln", &["Hauptstraße 32"]);
    assert_finds(&places, Kind::Address, "Mühlenweg 3, Köln", &["muhlenweg 3", "Muehlenwge 3", "Mu\u{308}hlenweg 03"]);
    assert_finds(&places, Kind::Address, "St.-Anna-Str. 5, Köln", &["Sankt Annastraße 5"]);
    let unknown = ["Hauptstraße 7", "Hauptstraße 12b", "Hauptstraße 21", "Hauptstraße 99 Top 1", "Hauptstraße 50667"];
    assert_finds(&places, Kind::Street, "Hauptstraße, Köln", &unknown);
}

#[test]
fn a_street_that_the_map_spells_with_and_without_its_umlaut_is_one() {
    let door = [("addr:street", "Aeulestrasse"), ("addr:housenumber", "9")];
    let places = Map::default().street("Äulestrasse", &["1"], &[]).node(300.0, &door).places();
    assert_finds(&places, Kind::Address, "Äulestrasse 9", &["aeulestr 9"]);
    assert_eq!(places.search("aeulestrasse", None, 5).len(), 1);
}

#[test]
fn numbered_streets_are_told_from_house_numbers() {
    let places = Map::default()
        .street("14th Street Northwest", &["15", "1400"], &[])
        .street("15th Street Northwest", &["14"], &[])
        .street("14th Street Northeast", &["15"], &[])
        .street("N Street Northwest", &["15"], &[])
        .street("5th Avenue", &["350"], &[])
        .street("Saint John's Road", &["221B", "A"], &[("addr:postcode", "NW1 6XE")])
        .places();
    assert_finds(&places, Kind::Address, "15 14th Street Northwest", &["15 14 St NW", "14th st n.w. 15"]);
    assert_finds(
        &places,
        Kind::Address,
        "14 15th Street Northwest",
        &["14 15 St NW", "Apt 15, 14 15th St", "14 15th St NW, second floor back"],
    );
    assert_finds(&places, Kind::Address, "15 N Street Northwest", &["15 n st nw"]);
    assert_finds(&places, Kind::Address, "350 5th Avenue", &["350 Fifth Ave"]);
    assert_finds(&places, Kind::Address, "221B Saint John's Road", &["221b st johns rd nw16xe", "3/221B St John’s Rd"]);
    assert_finds(&places, Kind::Address, "A Saint John's Road", &[]);
    assert_finds(&places, Kind::Street, "14th Street Northwest", &["14 St NW", "140 14th St NW Apt 15"]);
}

#[test]
fn latin_languages_may_drop_their_accents_and_small_words() {
    let places = Map::default()
        .street("Rua de São João", &["2", "31"], &[("addr:postcode", "4050-552")])
        .street("Travessa de São João", &["31"], &[])
        .street("Rua 31 de Janeiro", &["31"], &[])
        .street("Avenue de l'Église", &["4", "4 bis"], &[("old_name", "Chemin du Curé")])
        .street("Đường Tân Hòa", &["9"], &[])
        .street("Đường Tân Hóa", &["9"], &[])
        .places();
    let careless = ["r. sao joao 31", "R S. João nº 31, 2º esq", "31 joao sao rua", "rua sao joao 31 4050552"];
    assert_finds(&places, Kind::Address, "Rua de São João 31", &careless);
    assert_finds(&places, Kind::Address, "Travessa de São João 31", &["tv sao joao 31"]);
    assert_finds(&places, Kind::Address, "Rua 31 de Janeiro 31", &["31 de janeiro, 31"]);
    assert_finds(&places, Kind::Address, "4 bis Avenue de l'Église", &["4bis av. de l eglise", "4 bis ch. du cure"]);
    assert_finds(&places, Kind::Address, "Đường Tân Hòa 9", &["9 Tân Hòa"]);
    assert_finds(&places, Kind::Address, "Đường Tân Hóa 9", &["9 duong Tân Hóa"]);
}

#[test]
fn korean_is_found_with_or_without_spaces() {
    let district = [("addr:city", "서울특별시"), ("addr:district", "종로구")];
    let places = Map::default()
        .street("세종대로", &["23", "110", "12-14"], &[&district[..], &[("name:en", "Sejong-daero")]].concat())
        .street("세종대로23길", &["47", "47-1"], &district)
        .street("세종대로47길", &["23"], &district)
        .street("테헤란로", &["152"], &district)
        .node(0.0, &[("amenity", "townhall"), ("name", "서울특별시 종로구청")])
        .places();
    let careless = [
        "세종대로110",
        "서울 종로구 세종대로 110번지",
        "서울특별시종로구세종대로110",
        "110 Sejong-daero",
        "세중대로 110",
    ];
    assert_finds(&places, Kind::Address, "서울특별시 세종대로 110", &careless);
    assert_finds(&places, Kind::Address, "서울특별시 세종대로 23", &["세종대로23"]);
    assert_finds(
        &places,
        Kind::Address,
        "서울특별시 세종대로23길 47",
        &["세종대로 23길 47", "세종대로23길47 101동 202호"],
    );
    assert_finds(&places, Kind::Address, "서울특별시 세종대로23길 47-1", &["세종대로23길47-1"]);
    assert_finds(&places, Kind::Address, "서울특별시 테헤란로 152", &["152 테헤라", "테란헤로 152", "테헤로 152"]);
    assert_finds(&places, Kind::Street, "서울특별시 세종대로", &["세종대로 110-5", "세종대로 14"]);
    assert_finds(&places, Kind::Place, "서울특별시 종로구청, 테헤란로, 서울특별시", &["종로구청"]);
}

#[test]
fn a_slip_within_a_korean_syllable_is_likelier_than_another_syllable() {
    let places = Map::default().street("신촌로", &["1", "2", "3"], &[]).street("양촌로", &["1"], &[]).places();
    assert_finds(&places, Kind::Address, "양촌로 1", &["얀촌로 1", "영촌로 1", "냥촌로 1"]);
}

#[test]
fn other_scripts_are_folded_too() {
    let places = Map::default()
        .street("Тверская улица", &["12", "12 к1", "7А"], &[])
        .street("Οδός Ερμού", &["5"], &[])
        .street("شارع الأزهر", &["15"], &[])
        .street("ถนนสุขุมวิท", &["99/1"], &[])
        .node(0.0, &[("addr:neighbourhood", "銀座四丁目"), ("addr:block_number", "6"), ("addr:housenumber", "16")])
        .places();
    assert_finds(&places, Kind::Address, "Тверская улица 12 к1", &["ул. тверская, д. 12, корпус 1", "твреская 12к1"]);
    assert_finds(&places, Kind::Address, "Тверская улица 7А", &["Тверская 7a кв 12"]);
    assert_finds(&places, Kind::Address, "Οδός Ερμού 5", &["ΕΡΜΟΥ 5"]);
    assert_finds(&places, Kind::Address, "شارع الأزهر 15", &["١٥ ش الازهر"]);
    assert_finds(&places, Kind::Address, "ถนนสุขุมวิท 99/1", &["๙๙/๑ สุขุมวิท"]);
    assert_finds(&places, Kind::Address, "銀座四丁目 6-16", &["銀座4-6-16", "銀座４丁目６番１６号"]);
}

#[test]
fn a_name_in_several_villages_is_settled_by_town_postcode_or_distance() {
    let places = Map::default()
        .street("Dorfstrasse", &["1", "2"], &[("addr:city", "Au"), ("addr:postcode", "9001")])
        .next_village()
        .street("Dorfstrasse", &["1"], &[("addr:city", "Riet"), ("addr:postcode", "9002")])
        .next_village()
        .street("Dorfstrasse", &["1", "3"], &[])
        .node(0.0, &[("place", "village"), ("name", "Rietberg")])
        .node(300.0, &[("addr:place", "Hinterhof"), ("addr:housenumber", "4")])
        .node(200.0, &[("addr:housenumber", "77")])
        .places();
    assert_finds(&places, Kind::Address, "Dorfstrasse 1, Riet", &["9002 dorfstr 1"]);
    assert_finds(&places, Kind::Address, "Dorfstrasse 1, Rietberg", &["dorfstr 1 rietb"]);
    assert_finds(
        &places,
        Kind::Street,
        "Dorfstrasse, Riet",
        &["Dorfstrasse 2, Riet", "Dorfstrasse 3 Riet", "Dorfstr 2 9002"],
    );
    assert_finds(&places, Kind::Address, "Hinterhof 4, Rietberg", &[]);
    assert_finds(&places, Kind::Address, "Dorfstrasse 77, Rietberg", &[]);
    assert_finds(&places, Kind::Place, "Rietberg", &[]);
    let from = |north_m| places.search("dorfstrasse 1", Some(at(0.0, north_m)), 3).into_iter().map(|place| place.label);
    assert!(from(0.0).eq(["Dorfstrasse 1, Au", "Dorfstrasse 1, Riet", "Dorfstrasse 1, Rietberg"]));
    assert!(from(7000.0).eq(["Dorfstrasse 1, Riet", "Dorfstrasse 1, Rietberg", "Dorfstrasse 1, Au"]));
}

#[test]
fn a_shop_is_found_by_name_and_shares_its_door() {
    let shop = [("shop", "bakery"), ("name", "Crumbs"), ("addr:street", "Mill Road"), ("addr:housenumber", "1")];
    let places = Map::default().street("Mill Road", &["1", "3"], &[]).node(5.0, &shop).places();
    assert_finds(&places, Kind::Place, "Crumbs, 1 Mill Road", &["crum", "crumbs mill rd"]);
    let doors: Vec<_> =
        places.search("1 mill road", None, 9).into_iter().filter(|place| place.kind == Kind::Address).collect();
    assert!(matches!(&doors[..], [door] if door.position.distance_m(at(0.0, 110.0)) < 0.1), "{doors:?}");
    for nonsense in ["Xyzzy Road 1", "1", "?!", "", "road"] {
        assert_eq!(places.search(nonsense, None, 5), [], "{nonsense}");
    }
}

#[test]
fn a_position_gives_its_door_or_else_its_street() {
    let places = Map::default().street("Mill Road", &["1", "3"], &[]).places();
    let first = |east_m, north_m| places.at(at(east_m, north_m), 1).pop();
    assert_eq!(first(35.0, 101.0).unwrap().label, "3 Mill Road");
    let street = first(300.0, 130.0).unwrap();
    assert_eq!((street.kind, street.position.distance_m(at(300.0, 100.0)) < 1.0), (Kind::Street, true));
    assert_eq!(first(300.0, 900.0), None);
}

#[test]
fn the_main_extent_leaves_out_what_is_far_off_and_the_whole_may_cross_180() {
    let mut survey = Survey::default();
    for (lon, roads) in [(179.9, 5), (-179.5, 1)] {
        let line = [lon, lon + 0.01].map(|lon| Position::new(-16.8, lon).unwrap().to_e7());
        (0..roads).for_each(|_| survey.add_way(&[line.to_vec()], Tags(&[("highway", "primary")])));
    }
    let extent = Places::new(survey).extent().unwrap();
    assert_eq!(extent.whole, "179.9,-16.8,-179.49,-16.8".parse().unwrap());
    assert_eq!(extent.main, "179.9,-16.8,179.91,-16.8".parse().unwrap());
    let empty = Places::new(Survey::default());
    assert_eq!((empty.extent(), empty.search("a 1", None, 1), empty.at(at(0.0, 0.0), 1)), (None, vec![], vec![]));
}

#[test]
fn a_lake_has_only_the_detail_that_a_view_can_show() {
    let shore: Vec<_> =
        (0..=3600).map(|step| at(0.0, 0.0).travel(f64::from(step % 3600) / 10.0, 2000.0).to_e7()).collect();
    let mut survey = Survey::default();
    survey.add_way(&[shore], Tags(&[("natural", "water")]));
    let places = Places::new(survey);
    let points_within =
        |radius_m| match &places.water(crate::spatial::BoundingBox::around(at(0.0, 0.0), radius_m), 9999)[..] {
            [Water::Area(rings)] => rings[0].len(),
            other => other.len(),
        };
    assert!((4..20).contains(&points_within(100.0)), "from its middle it is still all around");
    assert!((200..2000).contains(&points_within(10_000.0)));
    assert_eq!(points_within(2_000_000.0), 0);
}

#[test]
fn every_door_is_found_by_its_label_and_no_text_breaks_a_search() {
    const SYLLABLES: [&str; 12] = ["ka", "lö", "mi", "ber", "stra", "ße", "é", "до", "세", "종", " de ", " "];
    const ODD: [&str; 14] = ["1", "0", "#", "º", ".", "-", "/", "\u{301}", "\u{E31}", "ㄹ", "ﬃ", "İ", "th", "st"];
    let random = &mut StdRng::seed_from_u64(26);
    let mut text = |pieces: &[&str], most| -> String {
        (0..random.random_range(3..most)).map(|_| *pieces.choose(random).unwrap()).collect()
    };
    let mut map = Map::default();
    let names: std::collections::BTreeSet<_> = (0..150).map(|_| format!("Z{}z", text(&SYLLABLES, 7))).collect();
    for name in &names {
        map.street(name, &["1", "12", "12a"], &[]);
    }
    let any = [&SYLLABLES[..], &ODD].concat();
    for _ in 0..100 {
        map.next_village().street(&text(&any, 90), &[&text(&ODD, 5)], &[("addr:city", &text(&any, 5))]);
    }
    let places = map.places();
    for (index, name) in names.iter().enumerate() {
        let door = at(40.0, index as f64 * 100.0 + 110.0);
        let found = places.search(&places.at(door, 1)[0].label, Some(door), 1);
        assert!(found[0].position.distance_m(door) < 0.1, "{name}: {found:?}");
    }
    for _ in 0..60 {
        assert!(places.search(&text(&any, 12), None, 3).len() <= 3);
    }
    assert!(places.search(&text(&any, 150), None, 3).len() <= 3);
}
