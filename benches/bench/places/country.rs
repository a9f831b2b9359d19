//! A made-up country of a million addresses, as an extract for each town.

use std::collections::BTreeSet;

use nearhand::spatial::Position;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::Door;
use crate::harness::{Extract, ExtractFile};

const TOWNS: u32 = 40;
const STREETS_A_TOWN: usize = 1000;
const DOORS_A_STREET: u32 = 25;
/// Half of a town's streets take one of these names, which every town draws on.
const COMMON_NAMES: usize = 2000;

#[derive(Clone, Copy)]
pub enum Script {
    Latin,
    Korean,
}

impl Script {
    fn word(self, random: &mut StdRng) -> String {
        let mut pick = |list: &'static str| *list.split(' ').collect::<Vec<_>>().choose(random).unwrap();
        match self {
            Self::Latin => {
                let (onset, vowel) = ("b br d f g gr h k kl l m n p r s sch st t w z", "a e i o u au ei ü ö");
                let first = "B Br D F G Gr H K Kl L M N P R S Sch St T W Z";
                [first, vowel, onset, vowel, "n r l s ch ng rt nd"].map(&mut pick).concat()
            }
            Self::Korean => {
                let syllables = "가 강 경 계 고 곡 공 관 광 구 금 길 남 내 노 능 달 대 덕 도 동 두 마 매 명 목 무 문 미 반 방 백 \
                                 보 복 봉 부 북 사 산 삼 상 서 석 선 성 세 소 송 수 숭 신 아 안 암 양 연 영 오 옥 왕 용 우 운 \
                                 원 월 유 은 이 인 일 자 장 전 정 조 종 주 중 지 진 창 천 청 충 태 평 포 풍 하 학 한 해 현 호 화 효";
                [syllables; 2].map(&mut pick).concat()
            }
        }
    }

    fn street(self, random: &mut StdRng) -> String {
        let word = self.word(random);
        match (self, random.random_range(0..6)) {
            (Self::Latin, 0 | 1) => format!("{word}straße"),
            (Self::Latin, 2) => format!("{word}weg"),
            (Self::Latin, 3) => format!("{word} Road"),
            (Self::Latin, 4) => format!("{} {word} Street", self.word(random)),
            (Self::Latin, _) => format!("Rua de {word}"),
            (Self::Korean, 0 | 1) => format!("{word}로"),
            (Self::Korean, 2) => format!("{word}대로"),
            (Self::Korean, _) => format!("{word}로 {}길", random.random_range(1..40)),
        }
    }

    fn town(self, random: &mut StdRng) -> String {
        match self {
            Self::Latin => format!("{}dorf", self.word(random)),
            Self::Korean => format!("{}시", self.word(random)),
        }
    }
}

pub fn make(script: Script) -> (Vec<ExtractFile>, Vec<Door>) {
    let random = &mut StdRng::seed_from_u64(1);
    let common: Vec<_> = (0..COMMON_NAMES).map(|_| script.street(random)).collect();
    let mut doors = Vec::new();
    let files = (0..TOWNS).map(|index| make_town(script, index, &common, &mut doors, random).save()).collect();
    (files, doors)
}

/// Its streets run east in rows of ten, and each has a shop.
fn make_town(script: Script, index: u32, common: &[String], doors: &mut Vec<Door>, random: &mut StdRng) -> Extract {
    let mut streets: BTreeSet<_> = common.sample(random, STREETS_A_TOWN / 2).cloned().collect();
    while streets.len() < STREETS_A_TOWN {
        streets.insert(script.street(random));
    }
    let (town, postcode) = (script.town(random), (10_000 + index).to_string());
    let corner = Position::new(40.0 + f64::from(index) * 0.2, 9.0).unwrap();
    let (mut extract, mut last_id) = (Extract::default(), i64::from(index) << 32);
    let mut add_node = |extract: &mut Extract, position: Position, tags: &[(&str, &str)]| {
        last_id += 1;
        extract.node(last_id, position.lat(), position.lon(), tags);
        last_id
    };
    for (place, street) in (0..).zip(&streets) {
        let start = corner.travel(0.0, f64::from(place / 10) * 120.0).travel(90.0, f64::from(place % 10) * 1600.0);
        let ends = [0.0, 1500.0].map(|east_m| add_node(&mut extract, start.travel(90.0, east_m), &[]));
        extract.way(ends[0], &ends, &[("highway", "residential"), ("name", street)]);
        let shop = format!("{} {}", script.word(random), script.word(random));
        add_node(&mut extract, start.travel(0.0, 15.0), &[("shop", "yes"), ("name", &shop)]);
        for number in 1..=DOORS_A_STREET {
            let (position, number) = (start.travel(90.0, f64::from(number) * 58.0), number.to_string());
            let keys = ["addr:street", "addr:housenumber", "addr:city", "addr:postcode"];
            let tags: Vec<_> = keys.into_iter().zip([street, &number, &town, &postcode].map(String::as_str)).collect();
            add_node(&mut extract, position, &tags);
            let (town, postcode) = (Some(town.clone()), Some(postcode.clone()));
            doors.push(Door { street: street.clone(), number, town, postcode, position });
        }
    }
    extract
}
