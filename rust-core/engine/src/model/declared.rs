//! Mappings that a person gave, in code or in a file.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::model::graph::{Graph, GraphFile, OperatorId, attribute_path};
use crate::text;

#[derive(Debug, Deserialize)]
pub struct DeclaredMapping {
    input: String,
    attribute: String,
    expression: String,
    /// Its file and line, if it has them.
    #[serde(skip)]
    pub(crate) place: Option<String>,
}

/// Each line is `INPUT: ATTRIBUTE = EXPRESSION`, or a comment that starts with `#`.
pub(crate) fn read_file(name: &str, content: &[u8]) -> Result<Vec<DeclaredMapping>> {
    let content =
        text::decode(content).map_err(|why| Error::input(format!("cannot read {name}: {why}")))?;
    let mappings =
        text::lines(&content).filter(|(line, _)| !line.starts_with('#')).map(|(line, number)| {
            let place = format!("{name}, line {number}");
            // An input's name may have either sign in it.
            let parts = line
                .match_indices('=')
                .find_map(|(at, _)| Some((line[..at].rsplit_once(':')?, &line[at + 1..])));
            let ((input, attribute), expression) = parts.ok_or_else(|| {
                Error::input(format!("{place}: this is not a mapping")).help(
                    "write INPUT: FIELD = EXPRESSION, as in J1.right: plugUsage = round(usage)",
                )
            })?;
            let [input, attribute, expression] =
                [input, attribute, uncommented(expression)].map(|part| part.trim().to_owned());
            Ok(DeclaredMapping { input, attribute, expression, place: Some(place) })
        });
    mappings.collect()
}

/// No expression has a `#` outside quotes, so one there starts a comment.
fn uncommented(expression: &str) -> &str {
    let mut quote = None;
    let end = expression.find(|c| {
        match quote {
            None if "'\"`".contains(c) => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && c == '#'
    });
    &expression[..end.unwrap_or(expression.len())]
}

/// The graph with mappings that a question brings, each as a line of a file. `None` if it has none.
pub(crate) fn overriding(graph: &Graph, lines: &[String]) -> Result<Option<Graph>> {
    if lines.is_empty() {
        return Ok(None);
    }
    let mappings = read_file("--mapping", lines.join("\n").as_bytes())?;
    let mut file = graph.file().clone();
    let replace = |file: &mut GraphFile| {
        for DeclaredMapping { input, attribute, .. } in &mappings {
            if let Ok(input) = graph.find_input(input).map(|input| &graph.inputs()[input]) {
                let edges = file.operators[input.operator].inputs.iter_mut();
                edges
                    .filter(|it| it.side == input.side)
                    .for_each(|it| drop(it.maps.shift_remove(attribute)));
            } else if let Some((operator, tag)) = side_output(graph, input) {
                file.operators[operator]
                    .side_maps
                    .get_mut(tag)
                    .map(|it| it.shift_remove(attribute));
            }
        }
        mappings.iter().try_for_each(|mapping| declare(file, graph, mapping))
    };
    replace(&mut file)
        .and_then(|()| Graph::new(file))
        .map(Some)
        .map_err(|it| it.within("--mapping"))
}

pub(crate) fn declare(
    file: &mut GraphFile,
    graph: &Graph,
    mapping: &DeclaredMapping,
) -> Result<()> {
    let DeclaredMapping { input, attribute, expression, .. } = mapping;
    let within = |error: Error| error.within(format!("the mapping of {attribute} at {input}"));
    if let Some((operator, kept)) = kept_as_it_is(graph, mapping) {
        file.operators[operator].unchanged.push(kept);
        return Ok(());
    }
    let (name, mut targets) = match (graph.find_input(input), side_output(graph, input)) {
        (Ok(input), _) if !graph.inputs()[input].is_output => {
            let input = &graph.inputs()[input];
            let edges = file.operators[input.operator].inputs.iter_mut();
            (
                &input.name,
                edges.filter(|edge| edge.side == input.side).map(|edge| &mut edge.maps).collect(),
            )
        }
        (_, Some((operator, tag))) => {
            (input, vec![file.operators[operator].side_maps.entry(tag.into()).or_default()])
        }
        (Ok(_), None) => {
            return Err(within(Error::input(
                "that is an output; name the input that it comes from",
            )));
        }
        (Err(error), None) => return Err(within(error)),
    };
    for maps in &mut targets {
        let earlier = maps.insert(attribute.clone(), Json::from(expression.as_str()));
        if let Some(earlier) = earlier.filter(|earlier| earlier != expression) {
            return Err(Error::input(format!(
                "{name}: {attribute} has two mappings, {earlier} and \"{expression}\""
            ))
            .help("declare one of them"));
        }
    }
    Ok(())
}

/// The operator and the attribute, for `F: id = id` where `F` passes its tuples on as a filter does.
fn kept_as_it_is(graph: &Graph, mapping: &DeclaredMapping) -> Option<(OperatorId, String)> {
    let input = &graph.inputs()[graph.find_input(&mapping.input).ok()?];
    let [attribute, source] = [&mapping.attribute, &mapping.expression]
        .map(|text| attribute_path(text, &input.schema).ok());
    let ((attribute, _), (source, _)) = attribute.zip(source)?;
    let [name] = &attribute[..] else { return None };
    let is_kept = attribute == source && graph.details(input.operator).passes_tuples_on();
    is_kept.then(|| (input.operator, name.to_string()))
}

/// `OPERATOR.TAG`, where either may have dots of its own.
fn side_output<'a>(graph: &Graph, reference: &'a str) -> Option<(OperatorId, &'a str)> {
    reference.match_indices('.').find_map(|(dot, _)| {
        let (operator, tag) = (graph.find_operator(&reference[..dot]).ok()?, &reference[dot + 1..]);
        graph.operators()[operator].tags.iter().any(|own| own == tag).then_some((operator, tag))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_may_follow_a_mapping() {
        let file = b"M#2: a = b || '\"#' # it's ours\r\n";
        let mapping = super::read_file("file", file).unwrap().remove(0);
        assert_eq!(
            [mapping.input, mapping.attribute, mapping.expression],
            ["M#2", "a", "b || '\"#'"]
        );
    }
}
