"""The network experiments of D.2 and D.3. They need the extra ``networks``, so nothing else imports them."""
