"""What commands share: options, inputs, output, the terminal and HTML."""
