//! Instances pool their lessons in SQL, and each learns from all of them in the order in which they were saved.

use std::{collections::HashMap, sync::Arc};

use parking_lot::{Mutex, RwLock};

use super::{Learnt, Lesson};
use crate::{
    ids::{FleetId, OrderId, RiderId},
    store::{Error, Result, Sql, Transaction, from_row, json, off_thread, report_unreadable},
};

/// More than this many in one exchange would only push each other out.
const MOST_UNSAVED: usize = 1_000;

/// A lesson goes when its order does.
#[derive(Debug, Clone)]
pub struct OrderLesson {
    pub order_id: OrderId,
    pub lesson: Lesson,
}

/// How far a fleet's lessons have got.
#[derive(Clone)]
struct Head {
    fleet: FleetId,
    last_id: i64,
    /// It changes when lessons are taken back, so that every instance starts again from those that are left.
    edition: i64,
}

from_row!(Head { fleet, last_id, edition });

struct LessonRow {
    rider_id: Option<RiderId>,
    timed: String,
    seconds: f64,
}

from_row!(LessonRow { rider_id, timed, seconds });

#[derive(Clone)]
struct Followed {
    head: Head,
    learnt: Arc<Learnt>,
}

pub struct Paces {
    sql: Sql,
    followed: RwLock<HashMap<FleetId, Followed>>,
    /// For a fleet with no lessons.
    assumed: Arc<Learnt>,
    unsaved: Mutex<HashMap<FleetId, Vec<OrderLesson>>>,
    /// Held while lessons are read, so that an earlier reading cannot replace a later.
    reading: tokio::sync::Mutex<()>,
}

impl Paces {
    pub(in crate::travel) fn new(sql: Sql) -> Self {
        Self {
            sql,
            followed: RwLock::default(),
            assumed: Arc::default(),
            unsaved: Mutex::default(),
            reading: tokio::sync::Mutex::default(),
        }
    }

    pub fn of(&self, fleet: &FleetId) -> Arc<Learnt> {
        Arc::clone(self.followed.read().get(fleet).map_or(&self.assumed, |followed| &followed.learnt))
    }

    pub fn note(&self, fleet: &FleetId, lesson: &OrderLesson) {
        if lesson.lesson.is_believable() {
            let mut unsaved = self.unsaved.lock();
            let lessons = unsaved.entry(fleet.clone()).or_default();
            if lessons.len() < MOST_UNSAVED {
                lessons.push(lesson.clone());
            }
        }
    }

    /// Saves this instance's lessons, and reads everyone's. Those that fail to be saved are dropped, as others will follow.
    pub async fn exchange(&self) -> Result<()> {
        let unsaved = std::mem::take(&mut *self.unsaved.lock());
        for (fleet, lessons) in unsaved {
            self.save(&fleet, &lessons).await?;
        }
        self.read_new().await
    }

    async fn save(&self, fleet: &FleetId, lessons: &[OrderLesson]) -> Result<()> {
        let mut transaction = self.sql.begin().await?;
        // Erasure takes this lock too, so the orders that are looked up below show any that has happened.
        if self.sql.lock_fleet(&mut transaction, fleet).await?.is_none() {
            return Ok(());
        }
        let advance = "INSERT INTO lesson_heads (fleet, last_id, edition) VALUES ($1, $2, $3)
            ON CONFLICT (fleet) DO UPDATE SET last_id = lesson_heads.last_id + excluded.last_id RETURNING last_id";
        let advance = sqlx::query_scalar(advance).bind(fleet).bind(lessons.len() as i64).bind(new_edition());
        let last_id: i64 = advance.fetch_one(&mut *transaction).await?;

        let ids = last_id - lessons.len() as i64 + 1..;
        let as_row = |(id, OrderLesson { order_id, lesson }): (i64, &OrderLesson)| {
            (id, order_id.clone(), lesson.rider.clone(), json(&lesson.timed), lesson.seconds)
        };
        let rows: Vec<_> = ids.zip(lessons).map(as_row).collect();
        let insert = "INSERT INTO lessons (fleet, id, order_id, rider_id, timed, seconds)
            SELECT $2, CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3,
                CAST(value ->> 4 AS DOUBLE PRECISION)
            FROM {rows} CROSS JOIN {look up} dispatches AS found
            WHERE found.fleet = $2 AND found.order_id = value ->> 1
                AND (value ->> 2 IS NULL OR found.rider_id = value ->> 2) {for each row}";
        sqlx::query(self.sql.dialect(insert)).bind(json(&rows)).bind(fleet).execute(&mut *transaction).await?;
        let trim = sqlx::query("DELETE FROM lessons WHERE fleet = $1 AND id <= $2").bind(fleet);
        trim.bind(last_id - Learnt::LESSONS_KEPT as i64).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn read_new(&self) -> Result<()> {
        let _turn = self.reading.lock().await;
        let select = sqlx::query_as("SELECT fleet, last_id, edition FROM lesson_heads");
        let heads: Vec<Head> = select.fetch_all(self.sql.pool()).await?;
        let heads: HashMap<_, _> = heads.into_iter().map(|head| (head.fleet.clone(), head)).collect();
        self.followed.write().retain(|fleet, _| heads.contains_key(fleet));
        for (fleet, head) in heads {
            // After a restore, the head is behind what was read.
            let still_holds =
                |known: &Followed| known.head.edition == head.edition && known.head.last_id <= head.last_id;
            let known = self.followed.read().get(&fleet).cloned().filter(still_holds);
            if known.as_ref().is_none_or(|known| known.head.last_id < head.last_id) {
                let learnt = Arc::new(self.catch_up(known, &head).await?);
                self.followed.write().insert(fleet, Followed { head, learnt });
            }
        }
        Ok(())
    }

    async fn catch_up(&self, known: Option<Followed>, head: &Head) -> Result<Learnt> {
        let select =
            "SELECT rider_id, timed, seconds FROM lessons WHERE fleet = $1 AND id > $2 AND id <= $3 ORDER BY id";
        let after_id = known.as_ref().map_or(0, |known| known.head.last_id);
        let select = sqlx::query_as(select).bind(&head.fleet).bind(after_id).bind(head.last_id);
        let rows: Vec<LessonRow> = select.fetch_all(self.sql.pool()).await?;
        let fleet = head.fleet.clone();
        let learn_all = move || {
            let mut learnt = known.map(|known| Learnt::clone(&known.learnt)).unwrap_or_default();
            for LessonRow { rider_id, timed, seconds } in rows {
                match serde_json::from_str(&timed) {
                    Ok(timed) => learnt.learn(&Lesson { rider: rider_id, timed, seconds }),
                    Err(error) => report_unreadable("lessons", fleet.as_str(), &Error::malformed(error)),
                }
            }
            learnt
        };
        Ok(off_thread(learn_all).await)
    }

    /// Do it under the fleet's lock, as the rider's id is taken out of its orders. No more of its lessons can be saved then.
    pub async fn delete_lessons_of(transaction: &mut Transaction, fleet: &FleetId, rider: &RiderId) -> Result<()> {
        let delete = sqlx::query("DELETE FROM lessons WHERE fleet = $1 AND rider_id = $2").bind(fleet).bind(rider);
        delete.execute(&mut **transaction).await?;
        Ok(())
    }

    /// Has every instance start again from the lessons that are left.
    pub async fn learn_afresh(sql: &Sql, fleet: &FleetId) -> Result<()> {
        let renew = sqlx::query("UPDATE lesson_heads SET edition = $2 WHERE fleet = $1");
        sql.write(renew.bind(fleet).bind(new_edition())).await?;
        Ok(())
    }
}

/// It is random, so that a fleet that is deleted and made anew does not seem to be the same.
fn new_edition() -> i64 {
    rand::random()
}
