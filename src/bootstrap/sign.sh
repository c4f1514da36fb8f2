# shellcheck shell=bash disable=SC2154 # prelude.sh sets the lower-case variables.
# Signs an administrator's certificate request. Prints the certificate, and then the authority's.
#   REQUEST (in base64), DAYS
pki=/etc/kubernetes/pki
[[ -e $state/joined && -e $pki/ca.key ]] || die "this machine is not a control plane yet"
base64 -d <<<"$REQUEST" >"$private/request.pem"
printf '%s\n' basicConstraints=critical,CA:FALSE keyUsage=critical,digitalSignature extendedKeyUsage=clientAuth \
  >"$private/extensions"
openssl x509 -req -in "$private/request.pem" -CA "$pki/ca.crt" -CAkey "$pki/ca.key" -days "$DAYS" \
  -set_serial "0x$(openssl rand -hex 15)" -extfile "$private/extensions" -out "$private/certificate.pem"
say "signed $(openssl x509 -in "$private/certificate.pem" -noout -subject -serial | tr '\n' ' ')"
cat "$private/certificate.pem" "$pki/ca.crt" >&3
