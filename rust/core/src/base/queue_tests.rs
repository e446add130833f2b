//! Compares the two queues with plain lists that are searched from end to end.

use super::{RoundRobin, UniqueQueue};
use crate::testing::seeded;
use proptest::prelude::*;

#[test]
fn newcomers_do_not_starve_an_old_member() {
    let mut robin = RoundRobin::<u32>::default();
    robin.insert(0, ());
    let mut wait = 0;
    for newcomer in 1..100 {
        robin.insert(newcomer, ());
        wait = if robin.next_turn() == Some(0) { 0 } else { wait + 1 };
        assert!(wait < 2);
        if newcomer > 1 {
            robin.remove(newcomer - 1);
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_unique_queue_is_a_list_without_repeats(steps in prop::collection::vec((0..3u8, 0..12u8), 200)) {
        let (mut queue, mut list) = (UniqueQueue::default(), Vec::new());
        for (action, item) in steps {
            if action == 0 {
                prop_assert_eq!(queue.pop(), (!list.is_empty()).then(|| list.remove(0)));
            } else {
                queue.push(item);
                if !list.contains(&item) {
                    list.push(item);
                }
            }
            prop_assert_eq!((queue.len(), queue.is_empty()), (list.len(), list.is_empty()));
        }
    }

    #[test]
    fn a_round_robin_is_a_list_that_rotates(steps in prop::collection::vec((0..8u8, 0..12u8), 300)) {
        let mut robin = RoundRobin::default();
        // The first `left` members of the list have yet to take their turn in this round.
        let (mut list, mut left) = (Vec::<(u8, usize)>::new(), 0);
        for (value, (action, key)) in steps.into_iter().enumerate() {
            let place = list.iter().position(|member| member.0 == key);
            match action {
                0 => {
                    robin.insert(key, value);
                    if place.is_none() {
                        list.push((key, value));
                    }
                }
                1 => {
                    robin.insert_in_this_round(key, value);
                    if place.is_none() {
                        list.insert(left, (key, value));
                        left += 1;
                    }
                }
                2 | 3 => {
                    left -= usize::from(place.is_some_and(|place| place < left));
                    prop_assert_eq!(robin.remove(key), place.map(|place| list.remove(place).1));
                }
                4 => {
                    prop_assert_eq!(robin.begin_round(), left == 0);
                    left = if left == 0 { list.len() } else { left };
                }
                7 => {
                    let mut visited = Vec::new();
                    robin.take_turns(key.into(), |key, value| visited.push((key, *value)));
                    let count = list.len().min(key.into());
                    prop_assert_eq!(&visited, &list[..count]);
                    list.rotate_left(count);
                    left = if count <= left { left - count } else { list.len() + left - count };
                }
                _ => {
                    let wraps = action == 5;
                    left = if wraps && left == 0 { list.len() } else { left };
                    let turn = if wraps { robin.next_turn() } else { robin.next_in_round() };
                    prop_assert_eq!(turn, list[..left].first().map(|member| member.0));
                    if left > 0 {
                        list.rotate_left(1);
                        left -= 1;
                    }
                }
            }
            let mut visited = Vec::new();
            robin.for_each_mut(|value| visited.push(*value));
            prop_assert_eq!(visited, Vec::from_iter(list.iter().map(|member| member.1)));
            prop_assert_eq!(&Vec::from_iter(robin.iter().map(|(key, &value)| (key, value))), &list);
            prop_assert_eq!(robin.len(), list.len());
        }
    }
}
