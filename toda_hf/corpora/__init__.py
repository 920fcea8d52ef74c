"""A module per corpus, holding its reader and its alignment table, and the dataset built from them."""

from toda_hf.corpora import dialoglue, dstc, e2e, frames, m2m, multiwoz, peers, sgd, states, support

_ALIGNED = [module.CORPUS for module in (dstc, m2m, frames, sgd, e2e, multiwoz)]
CORPORA = {
    corpus.name: corpus
    for corpus in (
        *_ALIGNED,
        peers.SWDA,
        peers.MAPTASK,
        *states.CORPORA,
        *support.CORPORA,
        *dialoglue.CORPORA,
    )
}
