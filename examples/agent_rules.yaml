# An LLM agent's rules:  toda check examples/agent_runs.jsonl --rules examples/agent_rules.yaml

- name: The user says yes before anything is cancelled
  before: tool cancel_*
  needs: user affirm
  within: 1

- name: The member is looked up before money moves
  before: [tool refund_*, tool freeze_*]
  needs: tool find_member

- name: Whoever asks for a person gets one
  after: wants-human
  needs: tool transfer_to_staff

- name: The agent does not go round in circles
  never: loop

- name: No run takes more than eight calls
  limit: tool_calls
  at_most: 8
