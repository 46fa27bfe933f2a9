//! OME-TIFF's description, which gives a stack's axes and may name the files that hold its pages.

pub fn is_ome(description: &str) -> bool {
    description.trim_end().ends_with("OME>")
}

/// `xml` as it describes the same pages in a file of ours, unless it depends on other files.
pub fn for_another_file(xml: &str) -> Option<String> {
    let root = xml.split_once("<OME").and_then(|(_, rest)| rest.split('>').next());
    let own_id = root.and_then(|root| root.split_once(" UUID=")?.1.split(['"', '\'']).nth(1));
    // A `UUID` element would send readers to the input for the pixels. Without one they stay in the file at hand.
    let mut parts = xml.split("<UUID");
    let mut result = parts.next()?.to_owned();
    for part in parts {
        let (element, rest) = part.split_once("</UUID>")?;
        if Some(element.rsplit_once('>')?.1.trim()) != own_id {
            return None;
        }
        result += rest;
    }
    let is_whole = !result.contains(":UUID") && !result.contains("BinaryOnly");
    let byte_order = |is_big: bool| format!(r#"BigEndian="{is_big}""#);
    let is_big = cfg!(target_endian = "big");
    is_whole.then(|| result.replace(&byte_order(!is_big), &byte_order(is_big)))
}
