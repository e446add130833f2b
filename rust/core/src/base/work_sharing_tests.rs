//! Work that is shared among threads has to give what one thread gives.

use super::map_pieces;
use super::random_testing::for_seeds;

#[test]
fn each_item_is_worked_on_once_and_results_keep_their_order_with_any_helpers() {
    for_seeds(40, |random| {
        let (count, piece) = (random.usize(0..500), random.usize(1..40));
        for helpers in [0, 1, 3] {
            let mut items = Vec::from_iter((0..count).map(|index| (index, 0)));
            let firsts = map_pieces(helpers, &mut items, piece, |first, items| {
                items.iter_mut().for_each(|(_, visits)| *visits += 1);
                assert_eq!(items[0].0, first);
                first
            });
            assert_eq!(firsts, Vec::from_iter((0..count).step_by(piece)));
            assert!(items.iter().all(|&(_, visits)| visits == 1));
        }
    });
}
