# shellcheck shell=bash
# bash-completion reads this when warpsan is first completed.
eval "$(warpsan completion bash)"
