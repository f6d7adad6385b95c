//! BM25 scores. Each word's score in each document is worked out once, so a query only adds them up.

use std::collections::{BTreeMap, HashSet};

use bm25::{EmbedderBuilder, Embedding, Scorer, TokenEmbedder, TokenEmbedding, Tokenizer};

use super::words::{Vocabulary, words};

const MOST_QUERY_WORDS: usize = 32;

/// Plugs our words into the `bm25` crate, unhashed.
struct Words;

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        words(text)
    }
}

impl TokenEmbedder for Words {
    type EmbeddingSpace = String;

    fn embed(word: &str) -> String {
        word.to_owned()
    }
}

#[derive(Default)]
pub(super) struct Index {
    documents: usize,
    vocabulary: Vocabulary,
    /// For each word of the vocabulary, the documents that have it and its score there.
    postings: Vec<Vec<(u32, f32)>>,
}

impl Index {
    pub(super) fn new(documents: &[String]) -> Self {
        let corpus: Vec<&str> = documents.iter().map(String::as_str).collect();
        let embedder = EmbedderBuilder::<Words, Words>::with_tokenizer_and_fit_to_corpus(Words, &corpus).build();
        let mut scorer = Scorer::<u32, String>::new();
        let mut holders = BTreeMap::<String, Vec<u32>>::new();
        for (document, text) in (0..).zip(corpus) {
            let (mut embedding, mut seen) = (embedder.embed(text), HashSet::new());
            embedding.0.retain(|word| seen.insert(word.index.clone()));
            seen.into_iter().for_each(|word| holders.entry(word).or_default().push(document));
            scorer.upsert(&document, embedding);
        }
        let postings = holders.iter().map(|(word, holders)| {
            let query = Embedding(vec![TokenEmbedding { index: word.clone(), value: 1.0 }]);
            holders.iter().filter_map(|document| Some((*document, scorer.score(document, &query)?))).collect()
        });
        let postings = postings.collect();
        Self { documents: documents.len(), postings, vocabulary: Vocabulary::new(holders.into_keys().collect()) }
    }

    /// Every document's score; zero where nothing matches. A typed word counts once, by its best meaning.
    pub(super) fn scores(&self, query: &str) -> Vec<f32> {
        let (mut scores, mut best) = (vec![0.0; self.documents], vec![0.0_f32; self.documents]);
        for typed in words(query).iter().take(MOST_QUERY_WORDS) {
            for (word, weight) in self.vocabulary.meanings(typed) {
                for &(document, score) in &self.postings[word] {
                    best[document as usize] = best[document as usize].max(weight * score);
                }
            }
            scores.iter_mut().zip(&mut best).for_each(|(score, best)| *score += std::mem::take(best));
        }
        scores
    }
}
