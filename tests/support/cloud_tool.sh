#!/bin/sh
# Stands in for aws, gcloud, az, scw and kind. It logs its arguments, and answers as the account
# in $ACCOUNT with the credential $TOKEN. As the tool in $FAIL, it fails and leaks the credential.
tool=${0##*/}
echo "$tool $*" | sed "s|$KUBECONFIG|FILE|" >>"$HOME/../calls"
if [ "$tool" = "$FAIL" ]; then
  echo "token: $TOKEN"
  echo "token: $TOKEN" >&2
  exit 7
fi
name=$4
file=$KUBECONFIG
for argument; do
  case $argument in
    --name=* | name=*) name=${argument#*=} ;;
    --kubeconfig=* | --file=*) file=${argument#*=} ;;
  esac
done
kubeconfig() {
  cat <<YAML
apiVersion: v1
kind: Config
current-context: $name
clusters: [{name: $name, cluster: {server: "https://$name.$ACCOUNT.invalid"}}]
users: [{name: admin, user: {token: $TOKEN}}]
contexts: [{name: $name, context: {cluster: $name, user: admin}}]
YAML
}
case "$tool $1 $2" in
  "az group show") echo westeurope ;;
  "scw k8s cluster") echo "[{\"id\": \"0b\", \"name\": \"$name-2\"}, {\"id\": \"0a\", \"name\": \"$name\"}]" ;;
  scw* | kind*) kubeconfig ;;
  *) kubeconfig >"$file" ;;
esac
