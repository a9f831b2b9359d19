//! Makes one file of a page, its style sheets and its modules. No I/O.
//!
//! On a slow connection, a round trip for each level of imports would take seconds. One file is also kept whole by the
//! service worker, so a phone never runs half of one release and half of another.
//!
//! The sources stay modules that a browser can run as they are, with no build step. In return they keep to named
//! imports, and to `export` before a `const`, `function` or `class`. Anything else is an error.

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};

pub struct OneFile {
    pub html: String,
    /// The contents of its `script` and `style` elements, which its content security policy must allow.
    pub script: String,
    pub style: String,
}

/// Gives a file below `ui/src` by its path.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

impl OneFile {
    pub fn of(page: &str, read: ReadFile) -> Result<Self> {
        let (mut html, mut style) = (String::new(), String::new());
        let mut modules = Modules { read, script: String::new(), begun: Vec::new(), finished: Vec::new() };
        for line in read(page).context("there is no such page")?.lines().map(str::trim) {
            if let Some(path) = between(line, r#"<link rel="stylesheet" href="ui/"#, r#"">"#) {
                style += &read(path).with_context(|| format!("there is no {path}"))?;
            } else if let Some(path) = between(line, r#"<script type="module" src="ui/"#, r#""></script>"#) {
                modules.add(path)?;
            } else {
                writeln!(html, "{line}")?;
            }
        }
        let script = modules.script;
        ensure!(!script.contains("</script") && !script.contains("<!--"), "a module would end its element");
        let inline = format!("<style>{style}</style>\n<script type=\"module\">{script}</script>\n</head>");
        Ok(Self { html: html.replacen("</head>", &inline, 1), script, style })
    }
}

/// Each module becomes a function that runs once, after those that it imports, and returns its exports.
struct Modules<'a> {
    read: ReadFile<'a>,
    script: String,
    begun: Vec<String>,
    finished: Vec<String>,
}

impl Modules<'_> {
    /// Returns the name of the constant that holds its exports.
    fn add(&mut self, path: &str) -> Result<String> {
        if !self.finished.iter().any(|known| known == path) {
            ensure!(!self.begun.iter().any(|known| known == path), "{path} imports itself");
            self.begun.push(path.to_owned());
            let body = self.body_of(path).with_context(|| format!("in {path}"))?;
            writeln!(self.script, "const {} = (() => {{\n{body}}})();", constant_for(path))?;
            self.finished.push(path.to_owned());
        }
        Ok(constant_for(path))
    }

    fn body_of(&mut self, path: &str) -> Result<String> {
        let source = (self.read)(path).context("there is no such file")?;
        let (mut body, mut exports) = (String::new(), Vec::new());
        for line in source.lines().filter(|line| !is_comment(line)) {
            if let Some(import) = line.strip_prefix("import ") {
                let parts = import.strip_suffix("\";").and_then(|import| import.split_once(" from \""));
                let (names, from) = parts.filter(|(names, _)| names.starts_with('{')).context(ONLY_NAMED_IMPORTS)?;
                writeln!(body, "const {} = {};", names.replace(" as ", ": "), self.add(&resolve(path, from))?)?;
            } else if let Some(declaration) = line.strip_prefix("export ") {
                exports.push(declared_name(declaration)?);
                writeln!(body, "{declaration}")?;
            } else {
                writeln!(body, "{}", line.trim_start())?;
            }
        }
        writeln!(body, "return {{ {} }};", exports.join(", "))?;
        Ok(body)
    }
}

const ONLY_NAMED_IMPORTS: &str = "an import must be of the form `import { a, b } from \"./c.js\";`, on one line";

fn between<'a>(line: &'a str, start: &str, end: &str) -> Option<&'a str> {
    line.strip_prefix(start)?.strip_suffix(end)
}

/// Only a line that is wholly a comment. The pages' lint allows no text that spans lines, which could pass for one.
fn is_comment(line: &str) -> bool {
    let line = line.trim();
    let is_within_block = line == "/**" || line == "*" || line == "*/" || line.starts_with("* ");
    let is_whole_block = line.starts_with("/**") && line.find("*/") == Some(line.len() - 2);
    line.is_empty() || line.starts_with("//") || is_within_block || is_whole_block
}

fn declared_name(declaration: &str) -> Result<&str> {
    let keywords = ["const ", "function ", "async function ", "class "];
    let rest = keywords.iter().find_map(|keyword| declaration.strip_prefix(keyword)).unwrap_or_default();
    match rest.split(|c: char| !c.is_alphanumeric() && c != '_').next() {
        Some(name) if !name.is_empty() => Ok(name),
        _ => bail!("`export {declaration}` does not name one constant, function or class"),
    }
}

fn constant_for(path: &str) -> String {
    format!("${}", path.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => (),
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script_of(app: &str) -> Result<String> {
        let read = |path: &str| match path {
            "page.html" => Some("<script type=\"module\" src=\"ui/page/app.js\"></script>\n</head>".into()),
            "page/app.js" => Some(app.into()),
            "common.js" => Some("// Why.\n/**\n * @type {number}\n */\nexport const one = 1;".into()),
            _ => None,
        };
        Ok(OneFile::of("page.html", &read)?.script)
    }

    #[test]
    fn a_module_comes_once_and_before_those_that_import_it() {
        let app = "import { one } from \"../common.js\";\nimport { one as uno } from \"../common.js\";";
        let expected = "const $common_js = (() => {\nconst one = 1;\nreturn { one };\n})();\n\
            const $page_app_js = (() => {\nconst { one } = $common_js;\nconst { one: uno } = $common_js;\nreturn {  };\n})();\n";
        assert_eq!(script_of(app).unwrap(), expected);
    }

    #[test]
    fn what_it_could_get_wrong_is_an_error() {
        for app in [
            "import * as all from \"../common.js\";",
            "import {\n  one,\n} from \"../common.js\";",
            "import { own } from \"./app.js\";",
            "import { none } from \"./missing.js\";",
            "export let changing = 1;",
            "export const { a, b } = pair;",
            "export default 1;",
            "const tag = \"</script>\";",
        ] {
            assert!(script_of(app).is_err(), "{app}");
        }
    }
}
