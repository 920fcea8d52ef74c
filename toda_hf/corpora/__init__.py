"""Reads the public corpora and builds the dataset. Each corpus has a module with its reader and table."""

from toda_hf.corpora import (
    dialoglue,
    dstc,
    e2e,
    frames,
    m2m,
    multiwoz,
    peers,
    sgd,
    slots,
    states,
    support,
    translations,
)

_ALIGNED = [module.CORPUS for module in (dstc, m2m, frames, sgd, e2e, multiwoz)]
CORPORA = {
    corpus.name: corpus
    for corpus in (
        *_ALIGNED,
        peers.SWDA,
        peers.MAPTASK,
        *states.CORPORA,
        *slots.CORPORA,
        *support.CORPORA,
        translations.CORPUS,
        *dialoglue.CORPORA,
    )
}
