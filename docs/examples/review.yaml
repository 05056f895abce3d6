# Two other organisations' agents review a change.
#
#   git diff | skapi run review.yaml diff=@-

inputs:
  diff:

# The reviewers may use this agent's INTERNAL skills until the run ends.
okr:
  name: review
  objective: Review one change
  deadline: 15m
  tier: internal

steps:
  quality:
    peer: quality
    skill: code-review
    input:
      diff: ${{ inputs.diff }}
      list_added: true

  security:
    peer: security
    skill: security-review
    forward_limit: 15 MiB
    input:
      added: ${{ steps.quality.added }}
      earlier: ${{ steps.quality.findings }}

outputs:
  quality:
    summary: ${{ steps.quality.summary }}
    findings: ${{ steps.quality.findings }}
    notes: ${{ steps.quality.notes }}
  security:
    summary: ${{ steps.security.summary }}
    findings: ${{ steps.security.findings }}
    notes: ${{ steps.security.notes }}

fail_if: ${{ steps.security.blocking }}
