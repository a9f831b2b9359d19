//! Pins the OpenAPI document. `make openapi` rewrites it.

#[test]
fn the_committed_document_is_the_one_that_the_code_generates() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.yaml");
    let generated = nearhand::api::document().to_yaml().unwrap();
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "openapi.yaml is out of date: run `make openapi`");
}

#[test]
fn every_schema_that_is_referred_to_is_there() {
    let document = nearhand::api::document();
    let (text, schemas) = (document.to_json().unwrap(), document.components.unwrap().schemas);
    for reference in text.split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas.contains_key(name), "{name}");
    }
}
