"""The root certificates that mail and model servers are checked against: the system's own."""

import ssl


def system_trust() -> ssl.SSLContext:
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()  # or a Mac would pass over SSL_CERT_FILE
    return context
