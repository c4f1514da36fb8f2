# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Signs a user's certificate request. Prints the certificate, and then the authority's.
#   REQUEST (in base64), LIFETIME (in seconds)
pki=/etc/kubernetes/pki
[[ -e $state/joined && -e $pki/ca.key ]] || die "this machine is not a control plane yet"
cd "$private" || exit
base64 -d <<<"$REQUEST" >request.pem
touch index
# `openssl x509` counts in whole days.
cat >settings <<'CNF'
[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
policy = names
x509_extensions = client
[names]
organizationName = supplied
commonName = supplied
[client]
basicConstraints = critical,CA:FALSE
keyUsage = critical,digitalSignature
extendedKeyUsage = clientAuth
CNF
at() { date -u --date "$1" +%y%m%d%H%M%SZ; }
# Another control plane's clock may be behind.
openssl ca -batch -notext -config settings -cert "$pki/ca.crt" -keyfile "$pki/ca.key" -in request.pem \
  -startdate "$(at '-5 minutes')" -enddate "$(at "+$LIFETIME seconds")" -out certificate.pem
say "signed $(openssl x509 -in certificate.pem -noout -subject -serial -enddate | tr '\n' ' ')"
cat certificate.pem "$pki/ca.crt" >&3
