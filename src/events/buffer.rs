//! The end of a fleet's streams, in memory. No I/O.

use std::collections::VecDeque;

use super::{Event, EventId, streams::Stream};

/// The most events that one read goes through, so that a listener who is far behind takes turns with other work.
const EVENTS_PER_READ: usize = 500;

pub struct Buffer {
    /// The newest event of either stream.
    head: EventId,
    /// By [`Stream`].
    tails: [Tail; 2],
}

/// Every event that one stream has after `starts_after`.
struct Tail {
    starts_after: EventId,
    events: VecDeque<Event>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Read {
    /// The cursor has moved here.
    MovedTo(EventId),
    NothingNew,
    /// The cursor is from before what is held of this stream.
    NeedsOlder(Stream),
}

impl Buffer {
    pub fn starting_at(head: EventId) -> Self {
        Self { head, tails: Stream::ALL.map(|_| Tail { starts_after: head, events: VecDeque::new() }) }
    }

    pub fn head(&self) -> EventId {
        self.head
    }

    pub fn starts_after(&self, stream: Stream) -> EventId {
        self.tails[stream as usize].starts_after
    }

    pub fn append(&mut self, new: [Vec<Event>; 2]) {
        for (tail, events) in self.tails.iter_mut().zip(new) {
            self.head = events.last().map_or(self.head, |last| self.head.max(last.id));
            tail.events.extend(events);
        }
    }

    /// Takes the events just before those held, newest first. None means that Redis has no older ones.
    pub fn prepend(&mut self, stream: Stream, older: Vec<Event>) {
        let tail = &mut self.tails[stream as usize];
        tail.starts_after = older.last().map_or(EventId::default(), |oldest| oldest.after);
        for event in older {
            tail.events.push_front(event);
        }
    }

    /// Forgets all but the newest `count` events of each stream.
    pub fn keep_newest(&mut self, count: usize) {
        for tail in &mut self.tails {
            let excess = tail.events.len().saturating_sub(count);
            if let Some(last_forgotten) = tail.events.drain(..excess).next_back() {
                tail.starts_after = last_forgotten.id;
            }
            tail.events.shrink_to(2 * count);
        }
    }

    /// Hands over the next events of some streams in order, with a gap wherever Redis no longer has some.
    pub fn read(&self, streams: &[Stream], mut cursor: EventId, mut take: impl FnMut(&Event)) -> Read {
        if cursor == self.head {
            return Read::NothingNew;
        }
        if cursor > self.head {
            take(&Event::gap(self.head));
            return Read::MovedTo(self.head);
        }
        if let Some(&stream) = streams.iter().find(|&&stream| cursor < self.starts_after(stream)) {
            return Read::NeedsOlder(stream);
        }
        let mut unread = Stream::ALL.map(|stream| {
            let events = &self.tails[stream as usize].events;
            let first = if streams.contains(&stream) {
                events.partition_point(|event| event.id <= cursor)
            } else {
                events.len()
            };
            events.range(first..).peekable()
        });
        // By stream: up to where each event has been handed over, or told of as a gap.
        let mut accounted = [cursor; 2];
        for _ in 0..EVENTS_PER_READ {
            let next = unread.each_mut().map(|events| events.peek().copied());
            for (event, accounted) in next.iter().zip(&mut accounted) {
                if let Some(event) = event.filter(|event| event.after > *accounted && !event.is_gap()) {
                    take(&Event::gap(cursor));
                    *accounted = event.after;
                }
            }
            let waiting = next.into_iter().enumerate().filter_map(|(stream, event)| Some((stream, event?)));
            let Some((stream, event)) = waiting.min_by_key(|(_, event)| event.id) else {
                return Read::MovedTo(self.head);
            };
            take(event);
            unread[stream].next();
            accounted[stream] = event.id;
            cursor = event.id;
        }
        Read::MovedTo(cursor)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn id(number: usize) -> EventId {
        format!("1-{number}").parse().unwrap()
    }

    proptest! {
        #![proptest_config(crate::test_support::seeded())]

        #[test]
        fn a_reader_gets_every_event_that_is_left_and_a_gap_only_if_its_own_were_trimmed(
            is_of_rider in prop::collection::vec(any::<bool>(), 1..1500),
            trimmed in any::<[prop::sample::Index; 2]>(),
            start in any::<prop::sample::Index>(),
            hears_riders in any::<bool>(),
        ) {
            let mut in_redis: [Vec<Event>; 2] = Default::default();
            for (is_of_rider, number) in is_of_rider.iter().zip(1..) {
                let stream = &mut in_redis[usize::from(*is_of_rider)];
                let after = stream.last().map_or(id(0), |last| last.id);
                stream.push(Event { after, kind: None, ..Event::gap(id(number)) });
            }
            let streams = &Stream::ALL[..=usize::from(hears_riders)];
            let mut cursor = id(start.index(is_of_rider.len()));
            let (mut expected, mut expects_gap) = (Vec::new(), false);
            for &stream in streams {
                let events = &mut in_redis[stream as usize];
                let lost = trimmed[stream as usize].index(events.len().max(1));
                expects_gap |= events.drain(..lost).any(|event| event.id > cursor);
                expected.extend(events.iter().map(|event| event.id).filter(|id| *id > cursor));
            }
            expected.sort();

            let mut buffer = Buffer::starting_at(id(is_of_rider.len()));
            let (mut heard, mut heard_gap) = (Vec::new(), false);
            loop {
                match buffer.read(streams, cursor, |event| if event.is_gap() { heard_gap = true } else { heard.push(event.id) }) {
                    Read::MovedTo(id) => cursor = id,
                    Read::NothingNew => break,
                    Read::NeedsOlder(stream) => {
                        let older = in_redis[stream as usize].iter().rev().filter(|event| event.id <= buffer.starts_after(stream));
                        buffer.prepend(stream, older.take(100).cloned().collect());
                    }
                }
            }
            prop_assert_eq!((heard, heard_gap), (expected, expects_gap));
        }
    }
}
