name: comgen
description: Suggests the Javadoc that a pull request's changed methods need. The model runs on the runner.
branding:
  icon: book-open
  color: blue

inputs:
  token:
    description: "Posts the review. It needs `pull-requests: write`; without that, comgen falls back to annotations."
    default: ${{ github.token }}
  fail:
    description: Fail the job when an error-level finding exists.
    default: "false"
  min-confidence:
    description: Suggest nothing that the model is less sure of than this, from 0 to 1.
    default: ""
  config:
    description: The settings file, if it is not `.comgen.yml`.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .

outputs:
  patch:
    description: The file that holds the fixes, when no review could be posted.
    value: ${{ steps.review.outputs.patch }}

runs:
  using: composite
  steps:
    - id: download
      name: Download a release of comgen
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    - name: Restore an earlier build
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/comgen
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build comgen
      if: steps.download.outputs.cache-key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - id: review
      name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        INPUT_CONFIG: ${{ inputs.config }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"

    - name: Keep the patch
      if: ${{ !cancelled() && steps.review.outputs.patch != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: comgen-patch
        path: ${{ steps.review.outputs.patch }}
        overwrite: true
