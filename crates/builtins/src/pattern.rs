//! Families of names, written as a shell writes them: `vload{2,3,4}` stands for three.
//!
//! An alternative may have a meaning that differs from its spelling: `read_image{f=float,i=int}`.

/// For each pair of braces, the number of the alternative taken.
pub type Choices = [u8; 4];

#[derive(Clone, Copy)]
pub struct Pattern(pub &'static str);

impl Pattern {
    pub fn matches(self, name: &[u8]) -> Option<Choices> {
        let mut choices = Choices::default();
        self.choose(name, &mut choices).then_some(choices)
    }

    fn choose(self, name: &[u8], choices: &mut [u8]) -> bool {
        let literal = self.0.bytes().zip(name).take_while(|(expected, found)| expected == *found).count();
        let (rest, name) = (&self.0[literal..], &name[literal..]);
        let Some((group, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
            return rest.is_empty() && name.is_empty();
        };
        group.split(',').zip(0..).any(|(alternative, number)| {
            choices[0] = number;
            let tail = name.strip_prefix(spelling(alternative).as_bytes());
            tail.is_some_and(|tail| Self(rest).choose(tail, &mut choices[1..]))
        })
    }

    pub fn spell(self, choices: Choices) -> String {
        if !self.0.as_bytes().contains(&b'{') {
            return self.0.to_owned();
        }
        let mut literals = self.0.split(['{', '}']).step_by(2);
        let mut name = String::from(literals.next().unwrap_or_default());
        name.extend(self.chosen(choices).map(spelling).zip(literals).flat_map(<[_; 2]>::from));
        name
    }

    /// What each chosen alternative means.
    pub fn meanings(self, choices: Choices) -> [&'static str; 4] {
        let mut chosen = self.chosen(choices);
        [(); 4].map(|()| chosen.next().and_then(|alternative| alternative.rsplit('=').next()).unwrap_or_default())
    }

    pub fn names(self) -> impl Iterator<Item = String> {
        let count: usize = self.groups().map(|group| group.split(',').count()).product();
        (0..count).map(move |mut number| {
            let mut choices = Choices::default();
            for (choice, group) in choices.iter_mut().zip(self.groups()) {
                let alternatives = group.split(',').count();
                (*choice, number) = ((number % alternatives) as u8, number / alternatives);
            }
            self.spell(choices)
        })
    }

    fn groups(self) -> impl Iterator<Item = &'static str> {
        self.0.split(['{', '}']).skip(1).step_by(2)
    }

    fn chosen(self, choices: Choices) -> impl Iterator<Item = &'static str> {
        self.groups().zip(choices).filter_map(|(group, choice)| group.split(',').nth(choice.into()))
    }
}

fn spelling(alternative: &str) -> &str {
    alternative.split_once('=').map_or(alternative, |halves| halves.0)
}
