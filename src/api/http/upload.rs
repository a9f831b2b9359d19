//! Bodies of up to 16 MiB, and the memory that all of them may take together.
//!
//! A body is paid for twice. While it arrives, it takes from one budget block by block, so an upload that stalls holds
//! only what it has sent; when that budget is spent, it is refused. It then waits its turn for the most that it can
//! cost once parsed, and holds that until its request ends.

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, Request},
    response::Response,
};
use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::{Semaphore, SemaphorePermit};
use validator::Validate;

use super::{
    body::{SMALL, from_json, json_response, next_data, too_large},
    problem::{Problem, Result},
    query::{self, NoParameters},
};
use crate::store::json;

const MIB: usize = 1 << 20;
pub const MAX_BATCH: usize = 10_000;

/// A body this short never waits, so a tracker's single fix is not held up by anyone's backlog.
const FREE_BYTES: usize = 2 << 10;
/// What an item of a batch costs however short it is: it is parsed, stored and answered.
const ITEM_BYTES: usize = 1 << 10;

// Each kind has its own, so that neither riders' backlogs nor a stalled database hold up a batch of positions.
pub static TRACKER_BACKLOGS: Budget = Budget::new(64 * MIB, 40 * MIB, 2);
pub static POSITION_BATCHES: Budget = Budget::new(16 * MIB, 32 * MIB, 1);
static SQL_WRITES: Budget = Budget::new(32 * MIB, 64 * MIB, 12);
pub static PICTURES: Budget = Budget::new(32 * MIB, 32 * MIB, 3).of_files_up_to_mib(1);

pub struct Budget {
    largest_mib: usize,
    item_bytes: usize,
    arriving: Semaphore,
    parsed: Semaphore,
    parsed_bytes: usize,
    /// How many copies of a body's content exist at once.
    copies: usize,
}

impl Budget {
    const fn new(arriving_bytes: usize, parsed_bytes: usize, copies: usize) -> Self {
        Self {
            largest_mib: 16,
            item_bytes: ITEM_BYTES,
            arriving: Semaphore::const_new(arriving_bytes),
            parsed: Semaphore::const_new(parsed_bytes),
            parsed_bytes,
            copies,
        }
    }

    /// For bodies that are not batches.
    const fn of_files_up_to_mib(mut self, largest_mib: usize) -> Self {
        (self.largest_mib, self.item_bytes) = (largest_mib, 0);
        self
    }

    fn check_length(&self, bytes: u64) -> Result<()> {
        if bytes > (self.largest_mib * MIB) as u64 {
            Err(too_large(&format!("{} MiB", self.largest_mib)))
        } else {
            Ok(())
        }
    }

    /// A body that costs more than the whole budget has it to itself.
    fn cost(&self, body: &Blocks) -> usize {
        let objects = body.bytes().filter(|&byte| byte == b'{').take(MAX_BATCH).count();
        (body.len() * self.copies + objects * self.item_bytes).min(self.parsed_bytes)
    }

    async fn reserve(&'static self, body: &Blocks) -> Reservation {
        if body.len() <= FREE_BYTES {
            return Reservation(None);
        }
        Reservation(self.parsed.acquire_many(self.cost(body) as u32).await.ok())
    }
}

/// A request's share of a [`Budget`]. Keep it for as long as anything made from the body.
#[must_use]
pub struct Reservation(Option<SemaphorePermit<'static>>);

impl Reservation {
    /// For an answer that grows with the request. It stays paid for until the client has read it.
    pub fn answer(self, value: &impl Serialize) -> Response {
        let text = json(value);
        let permit = self.0.and_then(|mut permit| permit.split(text.len().min(permit.num_permits())));
        json_response(Bytes::from_owner(PaidAnswer { text, _permit: permit }))
    }
}

struct PaidAnswer {
    text: String,
    _permit: Option<SemaphorePermit<'static>>,
}

impl AsRef<[u8]> for PaidAnswer {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

pub struct Upload {
    bytes: Vec<u8>,
    reservation: Reservation,
}

impl Upload {
    pub async fn read(mut body: Body, budget: &'static Budget) -> Result<Self> {
        let declared = body.size_hint().lower();
        budget.check_length(declared)?;
        let mut blocks = Blocks::new(SMALL.min(declared as usize));
        while let Some(data) = next_data(&mut body).await? {
            budget.check_length((blocks.len() + data.len()) as u64)?;
            blocks.extend(&data, budget)?;
        }
        let reservation = budget.reserve(&blocks).await;
        Ok(Self { bytes: blocks.join(), reservation })
    }

    /// Runs `parse` on the body, off the async threads if it is large, and frees the body.
    pub fn parse<T>(self, parse: impl FnOnce(&[u8]) -> T) -> (T, Reservation) {
        let is_large = self.bytes.len() > SMALL;
        let parsed = if is_large { tokio::task::block_in_place(|| parse(&self.bytes)) } else { parse(&self.bytes) };
        (parsed, self.reservation)
    }
}

/// A body that is arriving. One growing buffer would at times take three times its content.
struct Blocks {
    full: Vec<(Vec<u8>, SemaphorePermit<'static>)>,
    last: Vec<u8>,
}

impl Blocks {
    fn new(capacity: usize) -> Self {
        Self { full: Vec::new(), last: Vec::with_capacity(capacity) }
    }

    fn len(&self) -> usize {
        self.full.len() * SMALL + self.last.len()
    }

    fn bytes(&self) -> impl Iterator<Item = u8> {
        self.full.iter().flat_map(|(block, _)| block).chain(&self.last).copied()
    }

    fn extend(&mut self, mut data: &[u8], budget: &'static Budget) -> Result<()> {
        while self.last.len() + data.len() > SMALL {
            let spent = |_| Problem::unavailable("overloaded", "too many large uploads are under way already");
            let permit = budget.arriving.try_acquire_many(SMALL as u32).map_err(spent)?;
            let (fitting, rest) = data.split_at(SMALL - self.last.len());
            self.last.extend_from_slice(fitting);
            self.full.push((std::mem::replace(&mut self.last, Vec::with_capacity(SMALL)), permit));
            data = rest;
        }
        self.last.extend_from_slice(data);
        Ok(())
    }

    fn join(self) -> Vec<u8> {
        if self.full.is_empty() {
            return self.last;
        }
        let mut bytes = Vec::with_capacity(self.len());
        for (block, _permit) in self.full {
            bytes.extend_from_slice(&block);
        }
        bytes.extend_from_slice(&self.last);
        bytes
    }
}

/// A large JSON request that is bound for SQL.
pub struct LargeJson<T>(pub T, pub Reservation);

impl<S: Sync, T: DeserializeOwned + Validate> FromRequest<S> for LargeJson<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        query::parse::<NoParameters>(request.uri())?;
        let upload = Upload::read(request.into_body(), &SQL_WRITES).await?;
        let (value, reservation) = upload.parse(|bytes| from_json(bytes));
        Ok(Self(value?, reservation))
    }
}
