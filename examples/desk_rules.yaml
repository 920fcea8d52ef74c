# A support desk's rules:  toda check examples/help_desk.csv --rules examples/desk_rules.yaml

- name: The agent greets in its first two turns
  always: sys-hi
  within: 2
  tolerate: 25%

- name: A frustrated customer gets an apology
  after: frustration
  needs: apology
  within: 2

- name: Whoever asks for a person is passed on
  after: wants-human
  needs: handoff

- name: Nobody gives their word for the courier
  never: [agent says I guarantee, agent says I promise]

- name: Nine in ten get a first reply within five minutes
  limit: first_reply_seconds
  at_most: 300
  tolerate: 10%

- name: At most 10% are unresolved
  never: unresolved
  tolerate: 10%
