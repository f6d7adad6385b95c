//! What a tool's name says that it does.

use heck::ToSnakeCase;

/// Verbs that change or run something wherever they stand in a name.
const CHANGING: &str = "abort ack acknowledge activate add append apply approve assign cancel clear clone create \
    deactivate delete destroy disable drop edit enable erase eval evaluate exec execute flush grant insert install \
    invoke kill modify move mutate overwrite publish purge put reboot reject reload remove rename replace reset \
    restart restore revert revoke rollback rotate save send set shutdown submit terminate toggle truncate uninstall \
    unlock update upload upsert wipe write";

/// Verbs that are also nouns or adjectives (`get_commit`, `list_open_issues`), and so count only where no reading
/// verb governs them.
const CHANGING_UNLESS_READ: &str = "archive book build buy call change charge click close commit copy deploy \
    dispatch download drag fill force fork import launch lock make mark merge migrate navigate notify open patch pause \
    pay post press push refund register release reply resume run schedule spawn start stop subscribe switch sync \
    transfer trigger type";

const READING: &str = "browse check count describe diff explain export fetch find get inspect list lookup query \
    read retrieve search show status";

/// The first word of `name` that says that the tool changes or runs something.
pub fn changing_verb(name: &str) -> Option<String> {
    let name = name.to_snake_case();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let words = || name.split('_');
    let reads = words().any(|word| is_in(READING, word)) && !words().any(|word| ["and", "or", "then"].contains(&word));
    let leads = |word: &str| words().next() == Some(word) && ["run", "start", "stop", "trigger"].contains(&word);
    words()
        .find(|word| is_in(CHANGING, word) || is_in(CHANGING_UNLESS_READ, word) && (!reads || leads(word)))
        .map(str::to_owned)
}
