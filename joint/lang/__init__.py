"""Every word list and pattern of a language, one module for each. Text in any other is read with English's."""
