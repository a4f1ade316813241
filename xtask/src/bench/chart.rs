//! A bar chart of the ratios, as SVG.

pub struct Bar {
    pub job: String,
    pub peer: String,
    pub ratio: f64,
}

const WIDTH: f64 = 860.0;
const ROW: f64 = 24.0;
const TOP: f64 = 44.0;
/// Where the bars start, and how long the longest is.
const START: f64 = 400.0;
const LONGEST: f64 = 400.0;

pub fn draw(bars: &[Bar]) -> String {
    let scale = LONGEST / bars.iter().map(|bar| bar.ratio).fold(1.0, f64::max);
    let bottom = TOP + ROW * bars.len() as f64;
    let rows = bars.iter().zip(0..).map(|(Bar { job, peer, ratio }, row)| {
        let (top, length) = (TOP + ROW * f64::from(row), ratio * scale);
        let (baseline, end) = (top + 13.0, START + length + 6.0);
        format!(
            r##"<text x="12" y="{baseline}">{job}</text>
<text x="{}" y="{baseline}" text-anchor="end" fill="#666">{peer}</text>
<rect x="{START}" y="{top}" width="{length:.1}" height="17" fill="#2b7bba"/>
<text x="{end:.1}" y="{baseline}">{ratio:.1}×</text>
"##,
            START - 8.0
        )
    });
    let (height, even) = (bottom + 24.0, START + scale);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">
<!-- Made by the `bench` task of xtask. -->
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="16" font-weight="bold">Times as fast as the replaced tool</text>
{}<path d="M{even:.1} {}V{bottom}" stroke="#000" stroke-dasharray="3"/>
<text x="{even:.1}" y="{}" text-anchor="middle" fill="#666">the peer</text>
</svg>
"##,
        rows.collect::<String>(),
        TOP - 6.0,
        bottom + 14.0
    )
}
