name: Deploy

on:
  push:
    branches: [main]
  workflow_dispatch:

# One deploy at a time, and none is cut short.
concurrency:
  group: deploy
  cancel-in-progress: false

permissions:
  contents: read
  id-token: write # to log in to Google with no key

env:
  TF_VAR_project: ${{ vars.PROJECT }}
  TF_VAR_domain: ${{ vars.DOMAIN }}
  STATE_BUCKET: ${{ vars.STATE_BUCKET }}
  REGISTRY: ${{ vars.REGISTRY }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: google-github-actions/auth@v3
        with:
          project_id: ${{ vars.PROJECT }}
          workload_identity_provider: ${{ vars.IDENTITY_PROVIDER }}
          service_account: ${{ vars.DEPLOYER }}
      # Docker gets its tokens from gcloud, and so does apply's wait for the deploy.
      - uses: google-github-actions/setup-gcloud@v3
      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_version: "~1.15.0"
          terraform_wrapper: false

      # The tag is git's hash of app/. So other commits keep the image, and a revert gets the very one that ran before.
      - name: Build and push
        run: |
          gcloud auth configure-docker "${REGISTRY%%/*}" --quiet
          image="$REGISTRY/web:$(git rev-parse HEAD:app)"
          if ! docker pull "$image"; then
            docker build --tag "$image" app
            docker push "$image"
          fi
          with_digest=$(docker inspect --format '{{index .RepoDigests 0}}' "$image")
          echo "TF_VAR_image=$with_digest" >>"$GITHUB_ENV"

      - name: Apply
        run: |
          terraform init -input=false -backend-config="bucket=$STATE_BUCKET"
          terraform apply -input=false -auto-approve
