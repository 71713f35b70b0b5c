//! stft_loss.
