//! Words that confine an order to some cases, some places or one occasion. Such an order is neither checked nor learnt.

use super::{Token, tokens::sentences};

const CONDITIONS: &str = "if when unless except until while inside under";
/// Places that are no limit, as in "in this repo".
const EVERYWHERE: &str = "repo repository project codebase monorepo workspace here future general place all any every";

/// Whether the order in the sentences `first..=last` of `tokens` is limited, there or by an afterthought.
pub(super) fn is_limited(tokens: &[Token<'_>], first: usize, last: usize) -> bool {
    sentences(tokens).enumerate().any(|(number, sentence)| {
        let own = (first..=last).contains(&number);
        let exception = !own && sentence.first().is_some_and(|word| word.is_any("unless except only"));
        names_occasion(sentence) || exception || (own && (has_condition(sentence) || names_place(sentence)))
    })
}

/// Whether a heading, or the line that introduces a list, limits what stands under it or makes it an example.
pub(crate) fn limits_what_follows(tokens: &[Token<'_>]) -> bool {
    has_condition(tokens)
        || tokens.iter().any(|token| is_path(token) || token.is_any("only example examples bad wrong"))
}

fn has_condition(tokens: &[Token<'_>]) -> bool {
    tokens.iter().any(|token| token.is_any(CONDITIONS))
}

fn names_occasion(sentence: &[Token<'_>]) -> bool {
    let pair = |first, second| sentence.windows(2).any(|it| it[0].is_any(first) && it[1].is_any(second));
    sentence.iter().any(|token| token.is_any("today temporarily"))
        || pair("for", "now")
        || pair("this", "time once one")
}

/// "In CI", "for this PR", "for `web/`".
fn names_place(sentence: &[Token<'_>]) -> bool {
    sentence.iter().enumerate().filter(|(_, word)| word.is_any("in within for")).any(|(at, word)| {
        let rest = &sentence[at + 1..];
        let Some(noun) = rest.iter().take(3).find(|token| !token.is_any("the this that our my")) else { return false };
        let confines = !word.is_any("for") || rest[0].is_any("this that") || is_path(noun);
        confines && !noun.is_any(EVERYWHERE)
    })
}

fn is_path(token: &Token<'_>) -> bool {
    matches!(token, Token::Code(path) if path.contains('/'))
        || matches!(token, Token::Word(path) if path.ends_with('/'))
}
