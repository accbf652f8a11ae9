# Runs a cycle each night, and opens a pull request for what it promoted.
# Copy it to .github/workflows/ in your agent's repository. Ratchet's docs/reference/deploying.md lists the secrets and variables.
name: Ratchet

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      first-run:
        description: Start a new history if no saved one is found
        type: boolean
        default: false

# Two runs would each go on from the same history. A late one waits, and never cancels the one that is spending.
concurrency:
  group: ratchet
  cancel-in-progress: false

permissions: {}

jobs:
  cycle:
    # Another branch's harness would enter the history as a hand edit. A scheduled run is always on the default one.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    permissions:
      actions: read # to fetch the last run's store
      contents: write # to push the branch
      pull-requests: write
    env:
      STORE_IN_ARTIFACT: ${{ secrets.RATCHET_DATABASE_URL == '' }}
    defaults:
      run:
        shell: bash
        # The folder that holds ratchet.yaml.
        working-directory: project
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.RATCHET_SOURCE }}
          ref: ${{ vars.RATCHET_REF }}
          path: ratchet-source
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - uses: temporalio/setup-temporal@v0

      - name: Install Ratchet
        env:
          SOURCE: ${{ vars.RATCHET_SOURCE }}
        run: |
          : "${SOURCE:?Set the variable RATCHET_SOURCE to the owner/name of the repository that holds Ratchet.}"
          sudo apt-get update
          sudo apt-get install -y bubblewrap sqlite3
          # Ubuntu's AppArmor would keep bubblewrap from using the namespaces that it makes.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          "$GITHUB_WORKSPACE/ratchet-source/infra/install.sh" "$RUNNER_TEMP/ratchet"
          sudo ln -s "$RUNNER_TEMP/ratchet/bin/ratchet.js" /usr/local/bin/ratchet

      - name: Restore the store
        id: restore
        if: env.STORE_IN_ARTIFACT == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
          STATE_KEY: ${{ secrets.RATCHET_STATE_KEY }}
          FIRST_RUN: ${{ inputs.first-run }}
        run: |
          : "${STATE_KEY:?Set the secret RATCHET_STATE_KEY, or RATCHET_DATABASE_URL.}"
          # A pull request, also from a fork, can upload an artifact of any name.
          run=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/artifacts?name=ratchet-store&per_page=100" | jq -rs '
            [.[].artifacts[] | select(.expired | not) | select(.workflow_run
              | .head_repository_id == .repository_id and .head_branch == env.GITHUB_REF_NAME)]
            | max_by(.created_at).workflow_run.id // empty')
          if [[ -n $run ]]; then
            gh run download "$run" --repo "$GITHUB_REPOSITORY" --name ratchet-store --dir "$RUNNER_TEMP/last"
            mkdir -m 700 .ratchet
            gpg --batch --passphrase-fd 0 --output .ratchet/store.db --decrypt "$RUNNER_TEMP/last/store.db.gpg" <<<"$STATE_KEY"
          elif [[ $FIRST_RUN != true ]]; then
            echo "::error::No saved store was found. To start a new history, run this workflow by hand with first-run."
            exit 1
          fi

      - name: Run a cycle
        # Leaves time to save the store. Keep budget.time below it.
        timeout-minutes: 300
        env:
          RATCHET_DATABASE_URL: ${{ secrets.RATCHET_DATABASE_URL }}
          RATCHET_WEBHOOK_URL: ${{ secrets.RATCHET_WEBHOOK_URL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: ratchet run

      - name: Open a pull request
        env:
          RATCHET_DATABASE_URL: ${{ secrets.RATCHET_DATABASE_URL }}
          GITHUB_TOKEN: ${{ github.token }}
        run: ratchet pr

      # Also after a failure or a cancel, since the store has the spend, and the next run resumes an open cycle.
      - name: Encrypt the store
        id: encrypt
        if: always() && steps.restore.outcome == 'success'
        env:
          STATE_KEY: ${{ secrets.RATCHET_STATE_KEY }}
        run: |
          # Unlike a copy of the file, this is whole even while a host is writing. The rest of .ratchet/ is rebuilt.
          sqlite3 -readonly -cmd ".timeout 60000" .ratchet/store.db "VACUUM INTO '$RUNNER_TEMP/store.db'"
          gpg --batch --passphrase-fd 0 --symmetric --cipher-algo AES256 "$RUNNER_TEMP/store.db" <<<"$STATE_KEY"
      - uses: actions/upload-artifact@v7
        if: always() && steps.encrypt.outcome == 'success'
        with:
          name: ratchet-store
          path: ${{ runner.temp }}/store.db.gpg
          retention-days: 30
          compression-level: 0
          if-no-files-found: error
          # For a re-run.
          overwrite: true
