delivery: a parcel is late, lost or at the wrong address, or its tracking does not move
wrong or damaged: a bag is missing, split or not what was ordered
subscription: cancel, pause, skip or change a subscription
payment: a card is refused or charged twice, a refund, an invoice
discount: a discount code, a voucher or a gift card
log-in: cannot log in, a forgotten password, a locked account
grinder: a grinder is broken, jammed or noisy
coffee: the taste, the roast, or advice on brewing
