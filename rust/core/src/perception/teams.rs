//! How teams stand to each other. A team is a number, and 0 is no team.

use crate::base::OrderedMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Hostile,
    Neutral,
    Ally,
}

#[derive(Default)]
pub struct Teams {
    /// Each pair is here both ways round.
    relations: OrderedMap<(u32, u32), Relation>,
}

impl Teams {
    /// Sets how two teams stand to each other, both ways.
    pub fn relate(&mut self, team: u32, other: u32, relation: Relation) {
        self.relations.insert((team, other), relation);
        self.relations.insert((other, team), relation);
    }

    /// A team is its own ally, and neutral to any other until they are related.
    pub fn relation(&self, team: u32, other: u32) -> Relation {
        if team == other && team != 0 {
            return Relation::Ally;
        }
        self.relations.get(&(team, other)).copied().unwrap_or(Relation::Neutral)
    }

    pub fn are_friends(&self, team: u32, other: u32) -> bool {
        self.relation(team, other) == Relation::Ally
    }

    /// The other teams that have been given this relation to `team`.
    pub fn related(&self, team: u32, wanted: Relation) -> Vec<u32> {
        let pairs = self.relations.iter().filter(|&(_, &relation)| relation == wanted);
        pairs.filter_map(|(&(first, other), _)| (first == team).then_some(other)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn changes() -> impl Strategy<Value = Vec<(u32, u32, Relation)>> {
        let relation =
            prop::sample::select(&[Relation::Hostile, Relation::Neutral, Relation::Ally]);
        prop::collection::vec((1..4u32, 4..7u32, relation), 0..20)
    }

    #[test]
    fn a_team_is_its_own_ally_but_those_without_one_are_not() {
        let teams = Teams::default();
        assert_eq!(
            [teams.relation(1, 1), teams.relation(0, 0)],
            [Relation::Ally, Relation::Neutral]
        );
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn the_last_word_on_a_pair_holds_both_ways(changes in changes(), team in 1..4u32, other in 4..7u32) {
            let mut teams = Teams::default();
            changes.iter().for_each(|&(team, other, relation)| teams.relate(team, other, relation));
            let last = changes.iter().rfind(|change| (change.0, change.1) == (team, other));
            let expected = last.map_or(Relation::Neutral, |change| change.2);
            prop_assert_eq!([teams.relation(team, other), teams.relation(other, team)], [expected; 2]);
            prop_assert_eq!(teams.related(other, Relation::Hostile).contains(&team), expected == Relation::Hostile);
        }
    }
}
